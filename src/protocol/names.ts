import { addressOn } from './address.js';
import { NexusError } from './errors.js';

export const HUMAN = 'human';
/** The sender of what Nexus itself has to tell the human. */
export const NEXUS = 'nexus';

const NAME = /^[a-z][a-z0-9_-]{0,31}$/;
const RESERVED = [HUMAN, NEXUS, 'all', 'unnamed'];

/** Why a name, already in lower case, cannot be an agent's. */
export function faultOfName(name: string): string | undefined {
  const [scope, rest, excess] = name.split('/');
  if (rest === undefined) return faultOfWord('name', name);
  if (scope && rest && excess === undefined) return faultOfScope(scope) ?? faultOfWord('name', rest);
  return `${JSON.stringify(name.slice(0, 80))} is not a valid name. Write NAME or SCOPE/NAME, such as "api/reviewer".`;
}

export function faultOfScope(scope: string): string | undefined {
  return faultOfWord('scope', scope);
}

function faultOfWord(kind: 'name' | 'scope', word: string): string | undefined {
  if (RESERVED.includes(word) || word.startsWith('s_')) return `The ${kind} "${word}" is reserved. Choose another.`;
  if (NAME.test(word)) return undefined;
  return `${JSON.stringify(word.slice(0, 40))} is not a valid ${kind}. Use a letter, then up to 31 letters, digits, "-" or "_".`;
}

export function checkedName(text: string): string {
  const name = text.toLowerCase();
  const fault = faultOfName(name);
  if (fault) throw new NexusError('bad_usage', fault);
  return name;
}

/** How an agent is addressed: by its name, else by its session id. */
export function labelOf(agent: { name: string | null; sessionId: string; machine?: string | null }): string {
  return addressOn(agent.machine, agent.name ?? agent.sessionId);
}
