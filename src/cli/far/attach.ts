// An agent of another machine is shown in a local tmux window, or outside tmux in this terminal.
import { checkTerminal } from '../../backends/pty/loan.js';
import { currentDesk, deskInUse, findView, goToView, openView, type Viewed } from '../../backends/tmux/view-window.js';
import type { Agent } from '../../protocol/agent.js';
import { codeOf, NexusError } from '../../protocol/errors.js';
import { labelOf } from '../../protocol/names.js';
import { isNameOnly } from '../../protocol/standing.js';
import { noTerminalOf } from '../../text/terminals.js';
import { onlyMail } from '../../ui/reach.js';
import type { CommandContext } from '../context.js';
import { showHere } from './show-here.js';

type Placement = 'window' | 'split';

export async function attachFar(context: CommandContext, agent: Agent, { here = false } = {}): Promise<void> {
  const viewed = viewedOf(context, agent);
  if (isNameOnly(agent)) throw new NexusError('forbidden', `${viewed.label} cannot be attached to. ${onlyMail(agent)}`);
  if (agent.mode === 'headless') throw noTerminalOf(viewed.label);
  const desk = here ? undefined : await deskInUse();
  if (!desk) {
    checkTerminal(viewed.label);
    return showHere(context, agent, viewed);
  }
  const known = await findView(desk, viewed);
  // This also says why, if its machine cannot be reached. A window that is open says so itself.
  await context.nexus.markSeen(agent.sessionId).catch((error: unknown) => {
    if (!known || codeOf(error) !== 'unreachable') throw error;
  });
  await goToView(desk, known ?? (await openView(desk, viewed)), viewed.label);
}

/** Gives it the window or the split that its launch asked for, unless it has one. */
export async function placeView(context: CommandContext, agent: Agent, placement: Placement): Promise<void> {
  const [desk, viewed] = [currentDesk(), viewedOf(context, agent)];
  if (desk && !(await findView(desk, viewed))) await openView(desk, viewed, placement);
}

function viewedOf({ nexus }: CommandContext, agent: Agent): Viewed {
  return { home: nexus.calls.caller.home, sessionId: agent.sessionId, label: labelOf(agent) };
}
