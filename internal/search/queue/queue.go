// Package queue orders the open parts of a search by a number.
package queue

import "container/heap"

// A Queue yields the item of least key first. Its zero value is empty.
type Queue[T any] struct{ entries entries[T] }

type entry[T any] struct {
	key  float64
	item T
}

// Len is the number of items.
func (q *Queue[T]) Len() int { return len(q.entries) }

// Push adds an item.
func (q *Queue[T]) Push(key float64, item T) {
	q.entries = append(q.entries, entry[T]{key, item})
	heap.Fix(&q.entries, len(q.entries)-1)
}

// Peek returns the item of least key.
func (q *Queue[T]) Peek() T { return q.entries[0].item }

// Pop removes the item of least key, and returns it.
func (q *Queue[T]) Pop() T {
	item := q.Peek()
	heap.Pop(&q.entries)
	return item
}

// entries is a heap. Items pass around it, so that none is boxed.
type entries[T any] []entry[T]

func (e entries[T]) Len() int           { return len(e) }
func (e entries[T]) Less(i, j int) bool { return e[i].key < e[j].key }
func (e entries[T]) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }
func (e *entries[T]) Push(any)          {}

func (e *entries[T]) Pop() any {
	last := len(*e) - 1
	(*e)[last] = entry[T]{}
	*e = (*e)[:last]
	return nil
}
