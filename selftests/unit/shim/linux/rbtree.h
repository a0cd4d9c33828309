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
