interface Store<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** The value under `key`, made and kept on first use. */
export function remember<Key, Value>(
  store: Store<Key, NoInfer<Value>>,
  key: Key,
  make: () => Value,
): Value {
  if (store.has(key)) return store.get(key) as Value;
  const value = make();
  store.set(key, value);
  return value;
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  remember(lists, key, (): Item[] => []).push(item);
}

/** Adds `items` to the set under `key`, and returns those that it lacked. */
export function addNew<Key, Item>(
  sets: Map<Key, Set<Item>>,
  key: Key,
  items: Iterable<Item>,
): Item[] {
  const set = remember(sets, key, () => new Set<Item>());
  return [...items].filter((item) => !set.has(item) && set.add(item));
}

export const unique = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];
