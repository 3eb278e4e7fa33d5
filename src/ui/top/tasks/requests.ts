import type { Nexus } from '../../../client/nexus.js';
import { messageOf } from '../../../protocol/errors.js';
import { hasEnded, type Task } from '../../../protocol/task.js';
import { plain } from '../../../text/paint.js';
import { readPatch } from '../../../text/patch.js';
import { taskLine } from '../../tasks.js';
import { textOf } from '../draft.js';
import { progressOf } from '../requests.js';
import type { Notice } from '../state.js';
import type { TaskRequest } from './keys.js';
import type { Changes } from './state.js';

const UNDER_WAY = { comment: 'Commenting on', land: 'Landing', retry: 'Retrying', cancel: 'Cancelling' };

export function taskUnderWay(request: TaskRequest): Notice {
  return { text: request.kind === 'add' ? 'Adding a task…' : `${UNDER_WAY[request.kind]} ${request.task.id}…` };
}

/** Asks the daemon, and says what came of it. The signal ends the wait for a landing, and not the landing. */
export async function performOnTask(nexus: Nexus, request: TaskRequest, signal: AbortSignal): Promise<Notice> {
  switch (request.kind) {
    case 'add':
      return { text: standing(await nexus.addTask(textOf(request.draft))) };
    case 'comment':
      return progressOf(await nexus.send(request.author, textOf(request.draft), { timing: 'yield_turn' }));
    case 'land': {
      const tasks = await nexus.land([request.task.id], { commit: request.commit, signal });
      const failed = tasks.some(({ state }) => !hasEnded(state) || state === 'cancelled');
      return { text: tasks.map(standing).join(' '), failed };
    }
    case 'retry':
      return { text: standing(await nexus.retryTask(request.task.id)) };
    case 'cancel':
      return { text: standing(await nexus.cancelTask(request.task.id)) };
  }
}

/** It never rejects: the pane says why there is no diff. */
export async function fetchChanges(nexus: Nexus, wanted: Pick<Changes, 'id' | 'version'>): Promise<Changes> {
  try {
    return { ...wanted, patch: readPatch(await nexus.diff(wanted.id)) };
  } catch (error) {
    return { ...wanted, failure: messageOf(error) };
  }
}

function standing(task: Task): string {
  return taskLine(task, plain);
}
