/** A table that is built when it is first needed, and never changes. */
export function lazy<Table>(build: () => Table): () => Table {
  let table: Table | undefined;
  return () => (table ??= build());
}
