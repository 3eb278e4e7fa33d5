import type { Whereabouts } from '../protocol/daemon-api.js';
import type { Session } from './session.js';

/** Returns when the user has detached, or has been switched over to the agent. */
export async function attachTo({ nexus }: Session, { backend, ...residence }: Whereabouts): Promise<void> {
  const { backendFor } = await import('../backends/registry.js');
  await backendFor(backend).attach?.({ home: nexus.calls.caller.home, ...residence });
}

/** Revives the agent first if it is dead. */
export async function attach(session: Session, agent: string): Promise<void> {
  await attachTo(session, await session.nexus.calls.call('locate', { agent }));
}
