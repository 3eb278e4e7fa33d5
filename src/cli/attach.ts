import { isFar } from '../protocol/address.js';
import type { Agent } from '../protocol/agent.js';
import type { Attachable } from '../protocol/daemon-api.js';
import type { CommandContext } from './context.js';

/** Returns when the user has detached, or has been switched over to the agent. */
export async function attachTo({ backend, ...running }: Attachable): Promise<void> {
  const { backendFor } = await import('../backends/registry.js');
  await backendFor(backend).attach?.(running);
}

/** The same for an agent of another machine. With `here`, it takes this terminal even inside tmux. */
export async function attachToFar(context: CommandContext, agent: Agent, how?: { here?: boolean }): Promise<void> {
  await (await import('./far/attach.js')).attachFar(context, agent, how);
}

/** Revives the agent first if it is dead. */
export async function attach(context: CommandContext, name: string, how?: { here?: boolean }): Promise<void> {
  // A bare name is local, and `show` may wait for git.
  const agent = isFar(name) || /^s_/i.test(name) ? await context.nexus.show(name) : undefined;
  if (agent?.machine) await attachToFar(context, agent, how);
  else await attachTo(await context.nexus.calls.call('locate', { agent: name }));
}
