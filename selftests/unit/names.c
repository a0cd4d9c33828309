// SPDX-License-Identifier: GPL-2.0
/* The names of cgroups, on made-up files in the layout of each runtime. */
#include <dirent.h>
#include <dlfcn.h>
#include <pwd.h>
#include <sys/param.h>
#include <unistd.h>

#include "names/names.h"
#include "names/runtime.h"
#include "machine.h"

#define ID	"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define ID2	"fedcba9876543210fedcba9876543210fedcba9876543210fedcba9876543210"
#define UID	"5b5e07db-f1b9-4530-81ef-b7d04d66b83e"
#define POD	"kubepods.slice/kubepods-burstable.slice/" POD_UNIT
#define POD_UNIT "kubepods-burstable-pod5b5e07db_f1b9_4530_81ef_b7d04d66b83e.slice"

#define DOCKER		"var/lib/docker/containers/" ID "/config.v2.json"
#define CONTAINERD	"run/containerd/io.containerd.runtime.v2.task/k8s.io/" ID "/config.json"
#define CRIO		"run/containers/storage/overlay-containers/" ID "/userdata/config.json"
#define PODMAN		"var/lib/containers/storage/overlay-containers/"
#define USER_LIST	".local/share/containers/storage/overlay-containers/containers.json"
#define OF_USER(uid)	"user.slice/user-" #uid ".slice/"

/* In these an apostrophe stands for a quote. Each has decoys before the real names. */
#define DOCKER_JSON(name) \
	"{'State':{'Running':true,'Pid':7,'Health':{'Log':[{'Output':'\\'Name\\':\\'/SECRET\\'}'}]}}," \
	"'ID':'" ID "','Args':['Name','C:\\\\'],'Config':{'Env':['Image=SECRET']," \
	"'Healthcheck':{'Image':'SECRET'},'Image':'nginx:1.27'," \
	"'Labels':{'Name':'/SECRET','Image':'SECRET'}},'Image':'sha256:SECRET','Name':'/" name "'," \
	"'MountPoints':{'/data':{'Name':'SECRET'}}}"
#define STOPPED_JSON(name)	"{'State':{'Running':false},'Name':'/" name "'}"
#define BUNDLE(annotations) \
	"{'ociVersion':'1.1.0','process':{'env':['annotations={SECRET','\\u0000']," \
	"'rlimits':[{'hard':18446744073709551615}]," \
	"'annotations':{'io.kubernetes.cri.container-name':'SECRET'}},'mounts':[{'options':[]}],\n" \
	"\t'annotations' : {\n\t\t'note': 'SECRET', " annotations "\n\t},'linux':{}}"
#define IN_POD	"'io.kubernetes.cri.sandbox-name':'web-0','io.kubernetes.cri.sandbox-namespace':'shop'"
#define CONTAINERD_JSON	BUNDLE("'io.kubernetes.cri.container-name':'api'," \
			       "'io.kubernetes.cri.image-name':'reg.example/api:2'," IN_POD)
#define CRIO_JSON	BUNDLE("'io.kubernetes.container.name':'api','io.kubernetes.pod.name':'web-0'," \
			       "'io.kubernetes.cri-o.ImageName':'reg.example/api:2'," \
			       "'io.kubernetes.pod.namespace':'shop'")
#define LISTED(id, name) \
	"{'id':'" id "','names':['" name "'],'image':'SECRET','layer':'" ID2 "','metadata':" \
	"'{\\'image-name\\':\\'localhost/db:1\\',\\'name\\':\\'SECRET\\'}','flags':{'id':'SECRET'}}"

static struct namer *namer;

/* A dead server: the user database hangs for one user, and opendir() in one user's home. */
static atomic_uint dead_record, dead_home, nr_hanging;

static void hang_while(const atomic_uint *dead, uid_t uid)
{
	if (!uid || *dead != uid)
		return;
	if (gettid() == getpid())
		die("the main thread would hang");
	nr_hanging++;
	while (*dead == uid)
		usleep(1000);
	nr_hanging--;
}

/* Every user has the home /home/UID. */
int getpwuid_r(uid_t uid, struct passwd *user, char *buffer, size_t size, struct passwd **found)
{
	hang_while(&dead_record, uid);
	snprintf(buffer, size, "/home/%u", uid);
	*user = (struct passwd){ .pw_dir = buffer };
	*found = user;
	return 0;
}

DIR *opendir(const char *path)
{
	DIR *(*real)(const char *path) = dlsym(RTLD_NEXT, "opendir");

	hang_while(&dead_home, strtoul((strstr(path, "/home/") ?: "/home/") + 6, NULL, 10));
	return real(path);
}

static const char *put(const char *name, const char *json)
{
	char *text = xstrdup(json);

	for (char *at = strchr(text, '\''); at; at = strchr(at, '\''))
		*at = '"';

	const char *path = machine_write(name, text);

	free(text);
	return path;
}

static int start_empty(void **state)
{
	namer_free(namer);
	namer = NULL;
	machine_remove();
	return mkdir(sysfs_root, 0755);
}

/* "container|pod|namespace|image|unit|title|brief" */
static const char *spell(const struct names *names)
{
	static char text[8192];
	char *end = text;

	for (size_t i = 0; i < NAME_FIELDS; i++)
		end += sprintf(end, "%s|", names->fields[i] ?: "");
	sprintf(end, "%s|%s", names->title ?: "", names->brief ?: "");
	return text;
}

static const char *named(const char *path)
{
	struct names names = {};

	namer = namer ?: namer_new(true);
	assert_true(names_update(&names, namer, path));

	const char *text = spell(&names);

	names_free(&names);
	return text;
}

static const char *container_of(const char *path)
{
	return strsep(&(char *){ (char *)named(path) }, "|");
}

static const char *warnings(void)
{
	static char text[1024];
	FILE *file = tmpfile();
	int saved = dup(STDERR_FILENO);

	dup2(fileno(file), STDERR_FILENO);
	namer_warn(namer);
	dup2(saved, STDERR_FILENO);
	close(saved);
	text[pread(fileno(file), text, sizeof(text) - 1, 0)] = '\0';
	fclose(file);
	return text;
}

static void await_container(const char *path, const char *name)
{
	for (int tries = 0; tries < 60000 && strcmp(container_of(path), name); tries++)
		usleep(1000);
	assert_string_equal(container_of(path), name);
}

/* Passes over the warning of a slow home, which depends on the host's load. */
static const char *await_warning(void)
{
	const char *text = warnings();

	for (int tries = 0; tries < 60000 && (!*text || strstr(text, "slow")); tries++) {
		usleep(1000);
		text = warnings();
	}
	return text;
}

static void paths_alone(void **state)
{
	static const char *const cases[][2] = {
		{ "/", "||||||" },
		{ "batch/job.1", "||||||" },
		{ "system.slice", "||||system.slice||" },
		{ "system.slice/a\\x2db.service/worker", "||||a\\x2db.service||" },
		{ "system.slice/_cpu.service", "||||cpu.service||" },
		{ "docker-" ID ".scope", "||||docker-" ID ".scope||" },
		{ "machine.slice/systemd-nspawn@my\\x2dbox.service/payload/init.scope",
		  "my-box||||init.scope|my-box/payload/init.scope|" },
		{ "machine-box\\x1b.scope", "box\\x1b||||machine-box\\x1b.scope|box\\x1b|box\\x1b" },
		{ "machine-qemu\\x2d12\\x2dwin\\x2d11.scope",
		  "win-11||||machine-qemu\\x2d12\\x2dwin\\x2d11.scope|win-11|win-11" },
		{ "machine/qemu-3-db.example.libvirt-qemu/vcpu0", "db.example|||||db.example/vcpu0|" },
		{ "machine-.scope", "||||machine-.scope||" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(named(cases[i][0]), cases[i][1]);
	assert_string_equal(warnings(), "");
}

static void files_of_docker(void **state)
{
	put(DOCKER, DOCKER_JSON("web"));
	assert_string_equal(named("system.slice/docker-" ID ".scope"),
			    "web|||nginx:1.27|docker-" ID ".scope|web|web");
	assert_string_equal(named("docker/" ID "/sub"), "web|||nginx:1.27||web/sub|");
	assert_string_equal(named("docker/" ID2), "||||||");
	assert_string_equal(named("docker/" ID "0"), "||||||");
}

static void files_of_podman(void **state)
{
	put(PODMAN "containers.json", "[" LISTED(ID, "db") "]");
	put(PODMAN "volatile-containers.json", "[" LISTED(ID2, "caf\\u00e9\\n\\'") "]");
	assert_string_equal(named("machine.slice/libpod-" ID ".scope/container"),
			    "db|||localhost/db:1|libpod-" ID ".scope|db/container|");
	assert_string_equal(named("db.service/libpod-payload-" ID),
			    "db|||localhost/db:1|db.service|db|db");
	assert_string_equal(named("libpod-conmon-" ID ".scope"),
			    "||||libpod-conmon-" ID ".scope|db (conmon)|db (conmon)");
	assert_string_equal(container_of("libpod_parent/libpod-" ID2), "café\\x0a\"");
}

static void files_of_containerd(void **state)
{
	put(CONTAINERD, CONTAINERD_JSON);
	put("run/k3s/containerd/io.containerd.runtime.v2.task/k8s.io/" ID2 "/config.json",
	    BUNDLE(IN_POD));
	assert_string_equal(named(POD "/cri-containerd-" ID ".scope"),
			    "api|web-0|shop|reg.example/api:2|cri-containerd-" ID ".scope|shop/web-0/api|api");
	assert_string_equal(named("kubepods/pod" UID "/" ID2), "POD|web-0|shop|||shop/web-0/POD|POD");
}

static void files_of_crio(void **state)
{
	put(CRIO, CRIO_JSON);
	put(PODMAN "containers.json", "[" LISTED(ID2, "k8s_db_web-0_shop_" UID "_0") "]");
	assert_string_equal(named("crio-" ID), "api|web-0|shop|reg.example/api:2||shop/web-0/api|api");
	assert_string_equal(named("crio-" ID2), "db|web-0|shop|localhost/db:1||shop/web-0/db|db");
}

static void kubelet_logs(void **state)
{
	char cut[300];

	put("var/log/pods/shop_web-0_" UID "/api/0.log", "");
	put("var/log/containers/web-0_shop_my-api-" ID ".log", "");
	snprintf(cut, sizeof(cut), "var/log/containers/%0223d_shop_db-%.19s.log", 1, ID2);
	put(cut, "");
	assert_string_equal(named(POD), "|web-0|shop||" POD_UNIT "|shop/web-0|shop/web-0");
	assert_string_equal(named("kubepods/pod" UID "/" ID),
			    "my-api|web-0|shop|||shop/web-0/my-api|my-api");
	assert_string_equal(container_of("cri-containerd-" ID2 ".scope"), "db");
}

static void moved_roots(void **state)
{
	put("etc/docker/daemon.json", "{\n  'log-opts': {},\n  'data-root': '/srv/d'\n}");
	put("etc/containers/storage.conf", "[storage]\n# graphroot = '/no'\n graphroot = '/srv/p'");
	put("srv/d/containers/" ID "/config.v2.json", DOCKER_JSON("web"));
	put("srv/p/vfs-containers/containers.json", "[" LISTED(ID2, "db") "]");
	assert_string_equal(container_of("docker/" ID), "web");
	assert_string_equal(container_of("libpod-" ID2), "db");
}

static void a_user_names_only_their_own(void **state)
{
	put("home/65534/" USER_LIST, "[" LISTED(ID, "mine") "]");
	await_container("user.slice/user-65534.slice/libpod-" ID ".scope", "mine");
	assert_string_equal(container_of("user.slice/user-1.slice/libpod-" ID ".scope"), "");
	assert_string_equal(container_of("machine.slice/libpod-" ID ".scope"), "");
	assert_string_equal(container_of("box.scope/user.slice/user-65534.slice/libpod-" ID), "");
}

static const struct {
	const char *file, *json, *path, *name;
} layouts[] = {
	{ DOCKER, DOCKER_JSON("web"), "docker/" ID, "web" },
	{ CONTAINERD, CONTAINERD_JSON, "cri-containerd-" ID ".scope", "api" },
	{ CRIO, CRIO_JSON, "crio-" ID, "api" },
	{ PODMAN "volatile-containers.json", "[" LISTED(ID, "db") "]", "libpod-" ID, "db" },
	{ "home/7/" USER_LIST, "[" LISTED(ID, "db") "]", OF_USER(7) ID, "db" },
	{ "home/7/.local/share/docker/containers/" ID "/config.v2.json", DOCKER_JSON("web"),
	  OF_USER(7) ID, "web" },
	{ "var/log/containers/p_n_c-" ID ".log", "", "kubepods/" ID, "c" },
};

/* Only the namer's own thread can have read the file by then. */
static void await_name(struct names *names, const char *path)
{
	for (int tries = 0; tries < 20000 && !names->title; tries++) {
		usleep(1000);
		names_update(names, namer, path);
	}
	assert_non_null(names->title);
}

static void names_come_late_and_outlive_their_files(void **state)
{
	for (size_t i = 0; i < 20 * ARRAY_SIZE(layouts); i++) {
		const typeof(*layouts) *layout = &layouts[i % ARRAY_SIZE(layouts)];
		struct names names = {};

		start_empty(state);
		namer = namer_new(true);
		assert_true(names_update(&names, namer, layout->path));
		assert_false(names_update(&names, namer, layout->path));
		put(layout->file, layout->json);
		await_name(&names, layout->path);
		assert_string_equal(names.fields[NAME_CONTAINER], layout->name);
		machine_remove();
		assert_false(names_update(&names, namer, layout->path));
		assert_string_equal(container_of(layout->path), layout->name);
		assert_string_equal(warnings(), "");
		names_free(&names);
	}
}

/* A lookup waits for the thread, so a file that is older than its cgroup gives no late name. */
static void a_name_is_there_at_the_first_look(void **state)
{
	for (int i = 0; i < 100; i++) {
		start_empty(state);
		namer = namer_new(true);
		put(CRIO, CRIO_JSON);
		assert_string_equal(container_of("crio-" ID), "api");
	}
}

static void a_rename_shows_only_in_later_cgroups(void **state)
{
	struct names running = {};

	put(DOCKER, STOPPED_JSON("0123_web"));
	namer = namer_new(true);
	names_update(&running, namer, "docker/" ID);
	put(DOCKER, DOCKER_JSON("web"));
	await_container("docker/" ID, "web");
	assert_false(names_update(&running, namer, "docker/" ID));
	assert_string_equal(running.title, "0123_web");
	names_free(&running);
}

static void hang_and_recover(atomic_uint *dead)
{
	struct names late = {};

	put("home/7/" USER_LIST, "[" LISTED(ID, "late") "]");
	*dead = 7;
	namer = namer_new(true);
	names_update(&late, namer, OF_USER(7) ID);
	assert_null(late.title);
	assert_contains(warnings(), "containers of user 7 have no names yet");

	put("home/8/" USER_LIST, "[" LISTED(ID, "other") "]");
	put(PODMAN "containers.json", "[" LISTED(ID2, "root") "]");
	await_container(OF_USER(8) ID, "other");
	await_container("libpod-" ID2, "root");
	namer_tidy(namer);
	assert_int_equal(nr_hanging, 1);

	*dead = 0;
	await_name(&late, OF_USER(7) ID);
	assert_string_equal(late.title, "late");
	names_free(&late);
}

static void a_dead_user_database_holds_up_one_user(void **state)
{
	hang_and_recover(&dead_record);
}

static void a_dead_home_holds_up_one_user(void **state)
{
	hang_and_recover(&dead_home);
}

static void repeated_searches_leave_one_stuck_thread(void **state)
{
	dead_home = 9;
	for (int i = 0; i < 3; i++) {
		namer = namer_new(false);
		assert_string_equal(container_of(OF_USER(9) ID), "");
		start_empty(state);
	}
	assert_int_equal(nr_hanging, 1);
	dead_home = 0;
}

/* Replaces a list with @count containers, whose ids are numbers and whose names have @width digits. */
static void put_list(const char *name, int first, int count, int width)
{
	char *path = xasprintf("%s/%s", sysfs_root, name), *temporary = xasprintf("%s.new", name);
	const char *written = put(temporary, "");
	FILE *file = fopen(written, "w");

	for (int i = first; i < first + count; i++)
		fprintf(file, "%c{\"id\":\"%064d\",\"names\":[\"%0*d\"]}", i == first ? '[' : ',', i,
			width, i);
	fputs("]", file);
	assert_int_equal(fclose(file), 0);
	assert_int_equal(rename(written, path), 0);
	free(temporary);
	free(path);
}

static const char *numbered(const char *parent, int number)
{
	static char path[128];

	snprintf(path, sizeof(path), "%s%064d", parent, number);
	return path;
}

/* The unit tests are built with AddressSanitizer. */
size_t __sanitizer_get_current_allocated_bytes(void);

/* What Documentation/names.rst promises for each user. */
#define USER_MEMORY	(5 << 20)

static size_t heap_before, heap_peak;

static void note_heap(void)
{
	heap_peak = MAX(heap_peak, __sanitizer_get_current_allocated_bytes());
}

/* Returns once the cgroup has a name, and notes the heap's size until then. */
static void await_title(const char *path)
{
	for (int tries = 0; tries < 200000 && !*container_of(path); tries++) {
		note_heap();
		usleep(500);
	}
	assert_string_not_equal(container_of(path), "");
}

static void real_numbers_of_containers_are_all_named(void **state)
{
	put_list(PODMAN "containers.json", 1, 10000, 200);
	put_list("home/7/" USER_LIST, 20001, 2048, 200);
	namer = namer_new(false);
	await_title(numbered(OF_USER(7), 22048));
	for (int i = 1; i <= 10000; i++)
		assert_int_equal(strtol(container_of(numbered("", i)), NULL, 10), i);
	for (int i = 20001; i <= 22048; i++)
		assert_int_equal(strtol(container_of(numbered(OF_USER(7), i)), NULL, 10), i);
	assert_null(strstr(warnings(), "limit"));
}

/* namer_tidy() is never called, as in a plain stat. */
static void flood(int count, int width, const char *warning)
{
	put(PODMAN "containers.json", "[" LISTED(ID, "root") "]");
	put("home/8/" USER_LIST, "[" LISTED(ID2, "other") "]");
	await_title(OF_USER(8) ID2);
	heap_before = heap_peak = __sanitizer_get_current_allocated_bytes();
	for (int round = 0; round < 5; round++) {
		put_list("home/7/" USER_LIST, round * count, count, width);
		await_title(numbered(OF_USER(7), round * count));
		note_heap();
	}
	put("home/7/" USER_LIST, "[" LISTED(ID2, "calm") "]");
	await_title(OF_USER(7) ID2);
	assert_in_range(heap_peak - heap_before, 1, USER_MEMORY);
	assert_string_equal(container_of("libpod-" ID), "root");
	assert_string_equal(container_of(OF_USER(8) ID2), "other");
	assert_contains(warnings(), warning);
	assert_string_equal(warnings(), "");
}

static void a_flood_of_ids_takes_bounded_memory(void **state)
{
	flood(20000, 8, "user 7 may have no name; their files pass the limit of 4096 containers");
}

static void a_flood_of_long_names_takes_bounded_memory(void **state)
{
	flood(3500, 1024, "user 7 may have no name; their files pass the limit of 512 KiB of names");
}

static void a_huge_name_is_left_out(void **state)
{
	put_list(PODMAN "containers.json", 1, 1, 1025);
	assert_string_equal(container_of(numbered("", 1)), "");
	assert_contains(warnings(), "the limit of 1024 bytes in a name");
}

static void a_huge_object_is_not_parsed(void **state)
{
	char values[16 << 10], *end = stpcpy(values, "[{'a':[");

	for (int i = 0; i < 5000; i++)
		end = stpcpy(end, "{},");
	stpcpy(end, "{}]}]");
	put("home/7/" USER_LIST, values);
	put_list("home/8/" USER_LIST, 1, 1, 300 << 10);
	assert_string_equal(container_of(OF_USER(7) ID), "");
	assert_non_null(strstr(await_warning(), "a container in it has over 256 KiB or 4096 values"));
	assert_string_equal(container_of(OF_USER(8) ID), "");
	assert_non_null(strstr(await_warning(), "a container in it has over 256 KiB or 4096 values"));
}

static void only_so_many_users_are_read(void **state)
{
	char path[128];

	namer = namer_new(false);
	for (int uid = 101; uid <= 165; uid++) {
		snprintf(path, sizeof(path), "home/%d/" USER_LIST, uid);
		put(path, "[" LISTED(ID, "mine") "]");
		snprintf(path, sizeof(path), "user.slice/user-%d.slice/" ID, uid);
		await_container(path, uid <= 164 ? "mine" : "");
	}
	assert_contains(warnings(), "only the files of 64 users are read");
	assert_string_equal(warnings(), "");
}

static void a_cut_file_gives_its_name_or_none(void **state)
{
	for (size_t i = 0; i < 4; i++) {
		start_empty(state);

		const char *path = put(layouts[i].file, layouts[i].json);

		for (off_t length = strlen(layouts[i].json); length > 0; length--) {
			assert_int_equal(truncate(path, length), 0);
			namer = namer_new(false);
			assert_null(strstr(named(layouts[i].path), "SECRET"));

			const char *name = container_of(layouts[i].path);

			if (*name)
				assert_string_equal(name, layouts[i].name);
			else
				assert_contains(warnings(), ".json: it is damaged");
			namer_free(namer);
			namer = NULL;
		}
	}
}

static void what_is_not_a_plain_file_is_refused_once(void **state)
{
	const char *path = put(DOCKER, "");

	unlink(path);
	assert_int_equal(mkfifo(path, 0600), 0);
	assert_int_equal(truncate(put(PODMAN "containers.json", "["), (32 << 20) + 1), 0);
	assert_string_equal(named("system.slice"), "||||system.slice||");
	assert_string_equal(warnings(), "");
	assert_string_equal(container_of("docker-" ID ".scope"), "");
	assert_contains(warnings(), "config.v2.json: it is not a plain file");
	assert_string_equal(container_of("libpod-" ID), "");
	assert_contains(warnings(), "containers.json: it is not a plain file of at most 32 MiB");
	assert_string_equal(warnings(), "");
}

static void an_unreadable_directory_is_explained(void **state)
{
	char *dir = xasprintf("%s/var/lib/docker", sysfs_root);
	uid_t user = geteuid();

	put(DOCKER, DOCKER_JSON("web"));
	chmod(dir, 0);
	assert_int_equal(seteuid(user ?: 65534), 0);
	namer = namer_new(false);
	assert_int_equal(seteuid(user), 0);
	chmod(dir, 0700);
	free(dir);
	assert_string_equal(container_of("docker-" ID ".scope"), "");
	assert_contains(warnings(), "docker/containers: it takes root or CAP_DAC_READ_SEARCH");
}

static void tidying_forgets_only_what_is_long_gone(void **state)
{
	char name[200], path[100];

	put(DOCKER, DOCKER_JSON("stays"));
	put("var/log/containers/other", "");
	namer = namer_new(true);
	for (int i = 0; i < 1000; i++) {
		struct names names = {};

		snprintf(name, sizeof(name), "var/log/containers/p_n_c-%064d.log", i);
		snprintf(path, sizeof(path), "%064d", i);
		unlink(put(name, ""));
		names_update(&names, namer, path);
		if (!names.title)
			await_name(&names, path);
		names_free(&names);
		namer_tidy(namer);
		assert_string_equal(container_of(path), "c");
	}
	snprintf(path, sizeof(path), "%064d", 0);
	await_container(path, "");
	assert_string_equal(container_of("docker/" ID), "stays");
}

static bool matches(const char *path, const char *typed)
{
	struct names names = {};

	names_update(&names, namer, path);

	bool match = names_match(&names, path, typed);

	names_free(&names);
	return match;
}

static void a_typed_name_means_the_cgroup_itself(void **state)
{
	put(CRIO, CRIO_JSON);
	put("var/log/pods/shop_web-0_" UID "/api/0.log", "");
	namer = namer_new(false);
	assert_true(matches(POD "/crio-" ID, "api"));
	assert_true(matches(POD "/crio-" ID, "web-0/api"));
	assert_true(matches(POD "/crio-" ID, "shop/web-0/api"));
	assert_true(matches(POD "/crio-" ID, "0123456789ab"));
	assert_true(matches(POD, "web-0"));
	assert_true(matches("system.slice/nginx.service", "nginx.service"));
	assert_false(matches(POD "/crio-" ID, "pi"));
	assert_false(matches(POD "/crio-" ID, "0123"));
	assert_false(matches(POD "/crio-" ID, "web-0"));
	assert_false(matches(POD "/crio-" ID "/container", "api"));
	assert_false(matches(POD "/crio-conmon-" ID, "api"));
	assert_false(matches("system.slice/nginx.service/worker", "nginx.service"));
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, start_empty, start_empty)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(paths_alone),
		TEST(files_of_docker),
		TEST(files_of_podman),
		TEST(files_of_containerd),
		TEST(files_of_crio),
		TEST(kubelet_logs),
		TEST(moved_roots),
		TEST(a_user_names_only_their_own),
		TEST(names_come_late_and_outlive_their_files),
		TEST(a_name_is_there_at_the_first_look),
		TEST(a_rename_shows_only_in_later_cgroups),
		TEST(a_dead_user_database_holds_up_one_user),
		TEST(a_dead_home_holds_up_one_user),
		TEST(repeated_searches_leave_one_stuck_thread),
		TEST(real_numbers_of_containers_are_all_named),
		TEST(a_flood_of_ids_takes_bounded_memory),
		TEST(a_flood_of_long_names_takes_bounded_memory),
		TEST(a_huge_name_is_left_out),
		TEST(a_huge_object_is_not_parsed),
		TEST(only_so_many_users_are_read),
		TEST(a_cut_file_gives_its_name_or_none),
		TEST(what_is_not_a_plain_file_is_refused_once),
		TEST(an_unreadable_directory_is_explained),
		TEST(tidying_forgets_only_what_is_long_gone),
		TEST(a_typed_name_means_the_cgroup_itself),
	};

	machine_make(NULL, 0);
	runtime_root = sysfs_root;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
