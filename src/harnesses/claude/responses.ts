import type { Usage } from '../../protocol/row.js';

/** What one figure has over another, or undefined if nothing. */
export function usageBeyond(whole: Usage | undefined, counted: Usage | undefined): Usage | undefined {
  if (!whole || !counted) return whole;
  const more = (key: keyof Usage): number => Math.max(0, (whole[key] ?? 0) - (counted[key] ?? 0));
  const rest = {
    inputTokens: more('inputTokens'),
    outputTokens: more('outputTokens'),
    cachedTokens: more('cachedTokens'),
  };
  return Object.values(rest).some(Boolean) ? rest : undefined;
}

/** Counts each response once, though each of its rows repeats its usage so far. */
export class Responses {
  readonly #counted = new Map<string, Usage>();

  /** What this row adds. */
  count({ id, usage }: { id: string; usage?: Usage }): Usage | undefined {
    const added = usageBeyond(usage, this.#counted.get(id));
    if (usage && added) this.#counted.set(id, usage);
    return added;
  }
}
