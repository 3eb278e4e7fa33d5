// The `{name}` words that a manifest's `[tools]` and `[headed]` tables may hold.
export const PLACEHOLDERS = [
  'here',
  'assets',
  'node',
  'scratch',
  'socket',
  'mcp_config',
  'mcp_server',
  'primer',
  'id',
  'inherited',
] as const;

export type Placeholder = (typeof PLACEHOLDERS)[number];

/** A shell's `${name}` is none. */
const PLACEHOLDER = /(?<!\$)\{([a-z_-]+)\}/gi;

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []);
}

/** In one pass, so that braces in a value stay text. */
export function fillIn(text: string, values: Partial<Record<Placeholder, string>>): string {
  return text.replace(PLACEHOLDER, (whole, name: Placeholder) => values[name] ?? whole);
}
