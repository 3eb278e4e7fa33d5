// Other settings or another harness for an agent that is there.
import type { Agent } from '../../protocol/agent.js';
import type { Request } from '../../protocol/daemon-api.js';
import { rename } from '../agents/naming.js';
import { adjust, checkAdjustable } from '../unattended/adjust.js';
import { shellOf, type Call, type Handlers } from './call.js';

export const changeHandlers: Handlers<'set' | 'handoff'> = { set: change, handoff: change };

async function change(
  { agent, name, ...request }: Request<'set'> | Request<'handoff'>,
  call: Call<'set'> | Call<'handoff'>,
): Promise<Agent> {
  const { daemon, by, connection, emit } = call;
  const { roster, changes, views } = daemon;
  const member = roster.find(agent);
  const { dailyBudget, budget } = request;
  if (name !== undefined) roster.freeName(name, member);
  checkAdjustable(daemon, member, { budget, dailyBudget });
  const onProgress = (notice: string): void => emit({ notice });
  await changes.make(member, request, { shell: shellOf(call), signal: connection.signal, onProgress });
  adjust(daemon, by, member, { dailyBudget });
  if (name !== undefined) await rename(daemon, by, member, name);
  return views.agent(member);
}
