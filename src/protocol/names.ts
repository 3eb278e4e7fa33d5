import { addressOn } from './address.js';
import { NexusError } from './errors.js';

export const HUMAN = 'human';
/** The sender of what Nexus itself has to tell the human. */
export const NEXUS = 'nexus';

const NAME = /^[a-z][a-z0-9_-]{0,31}$/;
const RESERVED = [HUMAN, NEXUS, 'all', 'unnamed'];

/** Why a name, already in lower case, cannot be an agent's. */
export function faultOfName(name: string): string | undefined {
  if (RESERVED.includes(name) || name.startsWith('s_')) return `The name "${name}" is reserved. Choose another.`;
  if (NAME.test(name)) return undefined;
  return `${JSON.stringify(name.slice(0, 40))} is not a valid name. Use a letter, then up to 31 letters, digits, "-" or "_".`;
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
