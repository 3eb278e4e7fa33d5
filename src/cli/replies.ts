import type { Reply } from '../protocol/request.js';

/** The words of `nexus answer` after the agent, and its texts from -m. */
export function repliesFrom(words: string[], texts: string[]): { id?: string; replies: Reply[] } {
  const id = words[0]?.match(/^a_[a-z0-9]{6,}$/i)?.[0];
  const own = texts.map((text) => ({ text }));
  const choices = words.slice(id ? 1 : 0).map((word) => (word === '-' && own.shift()) || word);
  return { id, replies: [...choices, ...own] };
}
