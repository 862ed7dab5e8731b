const ITEMS_BETWEEN_COLLECTIONS = 2000;

/**
 * Yields the items, and collects garbage after every few thousand. Bun lets its heap grow to several times the live
 * data, which for a change of tens of thousands of files would double our peak memory.
 */
export function* collectingGarbage<Item>(items: Iterable<Item>, every = ITEMS_BETWEEN_COLLECTIONS): Generator<Item> {
  let count = 0;
  for (const item of items) {
    yield item;
    if (++count % every === 0) Bun.gc(true);
  }
}
