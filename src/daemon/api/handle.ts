// From a request whose caller is known to its answer.
import type { Method } from '../../protocol/daemon-api.js';
import { toNexusError } from '../../protocol/errors.js';
import { RULES } from '../../protocol/request-rules.js';
import { admit } from '../callers/admit.js';
import { kindOf } from '../callers/identify.js';
import { checkPageLimits } from '../callers/page-limits.js';
import { agentHandlers } from './agents.js';
import { answerHandlers } from './answer.js';
import { isPresent, type Call, type Handlers } from './call.js';
import { changeHandlers } from './change.js';
import { controlHandlers } from './control.js';
import { deadLetterHandlers } from './dead-letters.js';
import { eventHandlers } from './events.js';
import { linkHandlers } from './far/for-dialler.js';
import { forward } from './far/forward.js';
import { GATHERERS } from './far/gather.js';
import { withOwnNames } from './far/own-names.js';
import { refuseFarTasks } from './far/work.js';
import { launchHandlers } from './launch.js';
import { listenHandlers } from './listen.js';
import { machineHandlers } from './machines.js';
import { messageHandlers } from './messages.js';
import { postingHandlers } from './postings.js';
import { recordHandlers } from './record.js';
import { sendHandlers } from './send.js';
import { serviceHandlers } from './service.js';
import { taskHandlers } from './tasks.js';
import { usageHandlers } from './usage.js';
import { viewHandlers } from './view.js';
import { waitHandlers } from './wait.js';
import { webHandlers } from './web.js';
import { catchUpOnNames, withWholeNames } from './whole-names.js';
import { worktreeHandlers } from './worktrees.js';

const HANDLERS: Handlers<Method> = {
  ...serviceHandlers,
  ...launchHandlers,
  ...changeHandlers,
  ...agentHandlers,
  ...waitHandlers,
  ...controlHandlers,
  ...viewHandlers,
  ...answerHandlers,
  ...worktreeHandlers,
  ...taskHandlers,
  ...postingHandlers,
  ...sendHandlers,
  ...listenHandlers,
  ...messageHandlers,
  ...deadLetterHandlers,
  ...recordHandlers,
  ...usageHandlers,
  ...eventHandlers,
  ...machineHandlers,
  ...webHandlers,
  // A dialler's request is for this machine alone, so that none is passed round in a circle.
  ...linkHandlers((method, request, call) => admitted(method, call, () => here(method, request, call))),
};

export function handleAcrossMachines(method: Method, given: object, call: Call<Method>): Promise<unknown> {
  const own = (asked: unknown, by: unknown): Promise<never> => Promise.resolve(here(method, asked, by) as never);
  return admitted(method, call, () => {
    if (kindOf(call.by) === 'web') checkPageLimits(method, given);
    refuseFarTasks(call.daemon, given);
    const asked = withOwnNames(call.daemon.machines, method, given);
    const answer = (): unknown => {
      const request = withWholeNames(method, asked, call);
      return forward(method, request, call) ?? (GATHERERS[method] ?? own)(request as never, call as never, own);
    };
    return catchUpOnNames(call.daemon, method, asked)?.then(answer) ?? answer();
  });
}

function here(method: Method, request: unknown, call: unknown): unknown {
  return HANDLERS[method](request as never, call as never);
}

async function admitted(method: Method, call: Call<Method>, answer: () => unknown): Promise<unknown> {
  const { daemon, connection, by } = call;
  try {
    admit(by, RULES[method], daemon.settings);
    if (isPresent(call) && RULES[method].does !== 'look') {
      daemon.caps.personActed();
      // Someone who cancels a held task, or stops its adder, has not asked for the rest to start.
      if (RULES[method].does !== 'stop') daemon.tasks.hiring.personActed();
    }
    return await answer();
  } catch (error) {
    const isBug = !connection.signal.aborted && toNexusError(error).code === 'internal';
    if (isBug) daemon.faults.report(`The request "${method}" failed`, error);
    throw error;
  }
}
