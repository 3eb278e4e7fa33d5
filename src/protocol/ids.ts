import { customAlphabet } from 'nanoid/non-secure';

/** An id such as `m_4k9…`. Ids are no secrets, and loading `node:crypto` would slow every `dm`. */
export function newId(prefix: 's' | 'm' | 'r' | 'a' | 'e' | 'n' | 'd'): string {
  const length = { s: 10, m: 12, r: 10, a: 6, e: 8, n: 12, d: 6 }[prefix];
  return `${prefix}_${customAlphabet('0123456789abcdefghijklmnopqrstuvwxyz', length)()}`;
}

/** The id of the first prompt from an agent's launcher. A launch that is asked for again thus sends it once. */
export function promptIdOf(sessionId: string): string {
  return sessionId.replace(/^s_/, 'm_0');
}

/** The id of the message that asks an agent to go on with a turn that was cut. */
export function goOnIdOf(sessionId: string, turn: number): string {
  return `m_goon${turn}x${sessionId.slice(2, 12)}`;
}

/** The id of the brief of the handoff with this mark. */
export function briefIdOf(mark: string): string {
  return mark.replace(/^m_/, 'm_brief0');
}

export function isBriefId(id: string): boolean {
  return id.startsWith('m_brief0');
}

export function isGoOnId(id: string): boolean {
  return /^m_goon\d/.test(id);
}
