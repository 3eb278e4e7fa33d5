import type { Attachable } from '../protocol/daemon-api.js';
import type { CommandContext } from './context.js';

/** Returns when the user has detached, or has been switched over to the agent. */
export async function attachTo({ backend, ...running }: Attachable): Promise<void> {
  const { backendFor } = await import('../backends/registry.js');
  await backendFor(backend).attach?.(running);
}

/** Revives the agent first if it is dead. */
export async function attach(context: CommandContext, agent: string): Promise<void> {
  await attachTo(await context.nexus.calls.call('locate', { agent }));
}
