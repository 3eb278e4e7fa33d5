import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Task } from '../../../src/protocol/task.js';
import { commitFile, makeRepository } from '../../support/repository.js';
import { installStandIn, seen } from '../../support/stand-in/install.js';
import { createWorld } from '../../support/world.js';

export const submit = (summary = 'Done.') => `[[mcp task_submit ${JSON.stringify({ summary })}]]`;
export const shell = (command: string) => `[[shell ${command}]]`;
/** The text of a task whose author runs a command and submits. */
export const doing = (title: string, command: string) => `${title}\n${shell(command)} ${submit()}`;
export const writing = (file: string, content = file) => doing(`Write ${file}`, `echo '${content}' > ${file}`);

/** A repository whose tasks go to the stand-in. Its check is red while a file `red*` exists, and counts its runs. */
export async function openDesk(work = '', { check = '' } = {}) {
  const world = createWorld();
  installStandIn(world);
  const runGit = await makeRepository(world);
  const git = (...args: string[]) => runGit(world.project, ...args);
  const log = join(world.root, 'checks');
  world.program(
    'check',
    `git rev-parse HEAD >> '${log}'\n${check}\nfor f in red*; do test -e "$f" && cat "$f" && exit 3; done; exit 0`,
  );
  const team = (more: string) => `[work]\nharness = "stand-in"\ncheck = "check"\n${more}\n`;
  await commitFile(world, runGit, world.project, 'nexus.toml', team(work));
  const nexus = await world.client();
  const task = (id: string) => nexus.task(id);
  return {
    world,
    nexus,
    git,
    task,
    setWork: (more: string) => world.write(join(world.project, 'nexus.toml'), team(more)),
    commit: (name: string, content?: string) => commitFile(world, runGit, world.project, name, content),
    add: (text: string, options = {}) => nexus.addTask(text, { cwd: world.project, ...options }),
    /** Until it can go no further. */
    rest: async (id: string) => (await nexus.waitTasks([id]))[0]!,
    until: async (id: string, wanted: Partial<Task>) => {
      await expect.poll(() => task(id)).toMatchObject(wanted);
      return task(id);
    },
    /** The commits that the check has run on. */
    checks: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
    subjects: async () => (await git('log', '--format=%s', '--first-parent', 'main')).split('\n'),
    read: (name: string) => readFileSync(join(world.project, name), 'utf8').trim(),
    prompts: () => seen(world, 'prompt').map(({ text }) => text!),
    worktreeOf: async (agent: string) => (await world.show(agent)).worktree!.path,
  };
}
