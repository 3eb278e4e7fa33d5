import type { Agent } from '../../../../src/protocol/agent.js';
import type { Diff, Task } from '../../../../src/protocol/task.js';
import { plain, type Paint } from '../../../../src/text/paint.js';
import { frameOf } from '../../../../src/ui/top/frame.js';
import type { State } from '../../../../src/ui/top/state.js';
import { readPatch } from '../../../../src/text/patch.js';
import { wantedChanges, withChanges, withTasks } from '../../../../src/ui/top/tasks/state.js';
import { ago, NOW, stateWith } from '../samples.js';

export const [OLD, NEW] = ['a'.repeat(40), 'b'.repeat(40)];

export function task(id: string, state: Task['state'], more: Partial<Task> = {}): Task {
  const hasStarted = state !== 'queued';
  return {
    ...{ id, state, title: `Do ${id}`, harness: 'stand-in', repository: '/shop', into: 'main', project: 'shop' },
    ...{ agent: hasStarted ? `by-${id}` : null, branch: hasStarted ? `nexus/${id}` : null },
    commit: state === 'review' ? OLD : null,
    ...{
      heldBecause: null,
      on: null,
      machine: null,
      detail: null,
      summary: null,
      landedAs: null,
      error: null,
      check: null,
      verdict: null,
    },
    ...{
      after: [],
      attempts: 0,
      budgets: [],
      flagged: [],
      conflicts: [],
      addedBy: 'human',
      addedAt: ago(60),
      since: ago(5),
    },
    ...more,
  };
}

export function boardWith(tasks: Task[], agents: Agent[] = [], more: Partial<State> = {}): State {
  return withTasks(stateWith(agents, { view: 'tasks', ...more }), { tasks, moreQueued: 0 });
}

/** As git writes it. */
export function filePatch(path: string, ...lines: string[]) {
  const header = [`diff --git a/${path} b/${path}`, 'index 1..2 100644', `--- a/${path}`, `+++ b/${path}`];
  return `${[...header, '@@ -1 +1 @@'].concat(lines).join('\n')}\n`;
}

/** Once the diff that the screen calls for has come. */
export function withDiff(state: State, patch: string, more: Partial<Diff> = {}): State {
  const files = [{ path: 'a', added: 1, removed: 1 }];
  const diff = {
    machine: null,
    repository: '/shop',
    from: 'x',
    to: 'y',
    commit: OLD,
    hasLaterWork: false,
    flagged: [],
    files,
    patch,
  };
  return withChanges(state, { ...wantedChanges(state)!, patch: readPatch({ ...diff, ...more }) });
}

export function frame(state: State, width = 80, height = 24, paint: Paint = plain) {
  return frameOf(state, { width, height }, NOW, paint);
}

export function lines(...args: Parameters<typeof frame>) {
  return frame(...args).lines.map((line) => line.trimEnd());
}
