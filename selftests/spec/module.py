# SPDX-License-Identifier: GPL-2.0
"""Usage: module.py SPEC

In a guest: compare the module's operations and policies with the spec. Then count
a cgroup through ynl, which fails on any attribute that the spec does not describe.
"""

import os
import subprocess
import sys

from lib import YnlFamily

MODES = ('do', 'dump')


def same(what, module, spec):
    if module != spec:
        sys.exit(f'{what}: the module has {module}, the spec {spec}')


def check_policy(ynl, where, policy, attribute_set, names):
    same(where, sorted(policy or []), sorted(names))
    for name in names:
        attribute, rule = attribute_set[name].yaml, policy[name]
        same(f'{where} {name}', rule.type, attribute['type'].replace('nest', 'nested'))
        if 'enum' in attribute:
            same(f'{where} {name} mask', rule.mask, ynl.consts[attribute['enum']].get_mask())
        if 'nested-attributes' in attribute:
            inner = ynl.attr_sets[attribute['nested-attributes']]
            check_policy(ynl, f'{where} {name}', rule, inner, [n for n in inner if n != 'pad'])


def check_operations(ynl):
    family = YnlFamily('/Documentation/netlink/specs/nlctrl.yaml', schema='').do('getfamily', {'family-name': ynl.name})
    same('version', family['version'], ynl.yaml.get('version', 1))
    ops = [op for entry in family['ops'] for op in entry.values()]
    same('operations',
         {op['id']: {m for m in MODES if f'cmd-cap-{m}' in op['flags']} for op in ops},
         {op.req_value: {m for m in MODES if m in op} for op in ynl.ops.values()})
    for name, op in ynl.ops.items():
        mode = 'do' if 'do' in op else 'dump'
        check_policy(ynl, name, ynl.get_policy(name, mode), op.attr_set,
                     op[mode].get('request', {}).get('attributes', []))


def ask(ynl, name, request=None):
    """Returns the replies as a list, once their attributes are those that the spec lists."""
    op = ynl.ops[name]
    mode = 'do' if 'do' in op else 'dump'
    replies = getattr(ynl, mode)(name, request or {}) or []
    replies = replies if mode == 'dump' or not replies else [replies]
    same(f'{name} reply', {key for reply in replies for key in reply} - {'pad'},
         set(op[mode].get('reply', {}).get('attributes', [])))
    return replies


def count_faults(ynl):
    os.mkdir('/sys/fs/cgroup/p')
    ask(ynl, 'open', {'cpus': [0]})
    event = ask(ynl, 'add-event', {'event': {'type': 1, 'config': 2, 'exclude': ['hv']}})[0]
    ask(ynl, 'attach', {'cgroups': [os.stat('/sys/fs/cgroup/p').st_ino],
                        'breakdown': ['cgroup', 'cpu', 'thread', 'waits'],
                        'group': [{'events': [event['event-id']], 'pinned': True}]})
    ask(ynl, 'start')
    subprocess.run('work cpu 0 mkdir p/a join p/a faults 1000 sleep 1 join / rmdir p/a'.split(),
                   check=True)

    snapshot = ask(ynl, 'snapshot')
    child, = (m['cgroup'] for m in snapshot if m.get('cgroup', {}).get('name') == 'a')
    row, = (m['row'] for m in snapshot if m.get('row', {}).get('cgroup') == child['id'])
    ask(ynl, 'ack', {'seq': snapshot[0]['header']['seq']})
    same('way', ask(ynl, 'get-cpus')[0]['cpu']['way'], 'fixed')
    same('path', ask(ynl, 'get-groups')[0]['attached']['path'], '/p')
    print(row['kind'], child['gone'], row['values'][2])


def main(spec):
    ynl = YnlFamily(spec, schema='')
    check_operations(ynl)
    count_faults(ynl)


main(*sys.argv[1:])
