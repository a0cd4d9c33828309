/* SPDX-License-Identifier: GPL-2.0 */
/* A search tree with the rbtree's calls. It is not balanced, so it takes every shape. */
#ifndef SHIM_RBTREE_H
#define SHIM_RBTREE_H

#include <kernel.h>

struct rb_node {
	struct rb_node *up, *child[2];
};

struct rb_root {
	struct rb_node *top;
};

#define rb_entry(node, type, member)	((type *)((char *)(node) - offsetof(type, member)))

#define rb_entry_safe(node, type, member) \
	({ const struct rb_node *found_ = (node); found_ ? rb_entry(found_, type, member) : NULL; })
#define RB_ROOT				((struct rb_root){})

/* This empties the tree as it goes. */
#define rbtree_postorder_for_each_entry_safe(pos, next, root, member) \
	for (; ((pos) = rb_entry_safe(rb_take_first(root), typeof(*(pos)), member)); (void)&(next))

static inline struct rb_node *rb_take_first(struct rb_root *root)
{
	struct rb_node **place = &root->top, *first;

	while (*place && (*place)->child[0])
		place = &(*place)->child[0];
	first = *place;
	if (first)
		*place = first->child[1];
	return first;
}

static inline struct rb_node *rb_first(const struct rb_root *root)
{
	struct rb_node *first = root->top;

	while (first && first->child[0])
		first = first->child[0];
	return first;
}

static inline struct rb_node *rb_find_add(struct rb_node *node, struct rb_root *root,
					  int (*compare)(struct rb_node *, const struct rb_node *))
{
	struct rb_node **place = &root->top;

	*node = (struct rb_node){};
	while (*place && compare(node, *place)) {
		node->up = *place;
		place = &node->up->child[compare(node, node->up) > 0];
	}
	if (*place)
		return *place;
	*place = node;
	return NULL;
}

static inline void rb_add(struct rb_node *node, struct rb_root *root,
			  bool (*less)(struct rb_node *, const struct rb_node *))
{
	struct rb_node **place = &root->top;

	*node = (struct rb_node){};
	while (*place) {
		node->up = *place;
		place = &node->up->child[!less(node, node->up)];
	}
	*place = node;
}

static inline struct rb_node *rb_find_first(const void *key, const struct rb_root *root,
					    int (*compare)(const void *, const struct rb_node *))
{
	struct rb_node *found = NULL;

	for (struct rb_node *at = root->top; at; at = at->child[compare(key, at) > 0])
		if (!compare(key, at))
			found = at;
	return found;
}

#define rb_find	rb_find_first

static inline struct rb_node *rb_next(const struct rb_node *node)
{
	struct rb_node *next = node->child[1];

	if (next) {
		while (next->child[0])
			next = next->child[0];
		return next;
	}
	while (node->up && node->up->child[1] == node)
		node = node->up;
	return node->up;
}

#endif
