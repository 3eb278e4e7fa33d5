// The start of a task on a real vendor's TUI, beside git and that TUI by hand. The scripted model times both.
import { join } from 'node:path';
import { deferred } from '../../src/system/deferred.js';
import { claudeRig } from '../../test/vendors/rigs/claude.js';
import { codexRig } from '../../test/vendors/rigs/codex.js';
import { installLastingVendor, type Rig } from '../../test/vendors/rigs/rig.js';
import { interleave, now, printTimes } from '../measure.js';
import { withProject, type Project } from './project.js';

const ROUNDS = 9;

export async function vendorStart() {
  for (const rig of [claudeRig, codexRig]) {
    const args = `args = ${JSON.stringify(rig.argv('headed'))}`;
    const samples = await withProject(100, args, (project) => compare(project, rig), rig.harness);
    printTimes(`A task's start until the model's request, with ${rig.harness} in tmux`, samples);
  }
}

async function compare(project: Project, rig: Rig) {
  const { world, tool, nexus } = project;
  const model = await installLastingVendor(world, rig);
  let starts = 0;
  const timed = (start: (cue: string) => Promise<unknown>, end: () => Promise<unknown>) => async () => {
    const [cue, asked] = [`start ${++starts} please`, deferred<number>()];
    model.when(cue, () => (asked.resolve(now()), { say: 'ok' }));
    const began = now();
    await start(cue);
    return asked.promise.then((at) => at - began).finally(end);
  };
  const byHand = async (cue: string) => {
    const cwd = join(world.root, `hand${starts}`);
    await project.git(['worktree', 'add', '-b', `hand${starts}`, cwd, 'main']);
    await world.tmux('new-session', '-d', '-s', 'hand', '-c', cwd, rig.harness, ...rig.argv('headed'), cue);
  };
  const cancel = async () => Promise.all((await nexus.tasks()).map(({ id }) => nexus.cancelTask(id)));
  try {
    await world.tmux('new-session', '-d', '-s', 'user');
    return await interleave(ROUNDS, {
      'by hand': timed(byHand, () => world.tmux('kill-session', '-t', '=hand')),
      'task add': timed((cue) => tool.time(['task', 'add', `Work\n${cue}`]), cancel),
    });
  } finally {
    model.close();
  }
}
