// `scope/name`. An agent's name is the whole of that, and a bare name may stand for it.

export function scopeOf(name: string | null | undefined): string | undefined {
  return name?.includes('/') ? name.slice(0, name.indexOf('/')) : undefined;
}

export function withoutScope(name: string): string {
  return name.slice(name.indexOf('/') + 1);
}

/** A name that has a scope keeps it. */
export function inScope(scope: string | undefined, name: string): string {
  return scope === undefined || name.includes('/') ? name : `${scope}/${name}`;
}

/** The same for a name that is being given, where `/name` declines the scope. What is not valid stays as typed. */
export function givenInScope(scope: string | undefined, name: string): string {
  if (scope !== undefined && /^\/[^/]+$/.test(name)) return name.slice(1);
  return /^[a-z]/i.test(name) ? inScope(scope, name) : name;
}

/** The scoped names that this bare one may stand for. */
export function namesakesOf(bare: string, names: (string | null)[]): string[] {
  return names.flatMap((name) => (name && name !== bare && withoutScope(name) === bare ? name : [])).sort();
}

/** For a folder, a branch or a tmux session. Git has no room for `nexus/api/ada` beside `nexus/api`. */
export function flatName(name: string): string {
  return name.replace('/', '--');
}
