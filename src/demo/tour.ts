import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateDirectory } from '../install/home.js';
import { NexusError } from '../protocol/errors.js';
import { findProgram, type Environment } from '../system/programs.js';
import type { DemoStep } from '../ui/demo.js';
import { openScratch } from './scratch.js';
import { RECEIPT, SHOP, TAX } from './shop.js';
import { Stage } from './stage.js';

const FACT = 'the release is on Friday';

/** Runs real commands against a real daemon in a scratch home, and tells each step as it goes. */
export async function runDemo(tell: (step: DemoStep) => void): Promise<void> {
  if (!findProgram('git', process.env as Environment))
    throw new NexusError(
      'not_possible',
      'The demo lands tasks in a repository, and git is not on the PATH. Install it.',
    );
  const { home, env, remove } = openScratch();
  try {
    tell({
      narration: 'This tour uses the real daemon in a scratch home. Its agents are scripted: no model is involved.',
    });
    await showMail(new Stage(home, env, tell));
    await showTasks(new Stage(makePrivateDirectory(join(home, 'shop')), env, tell));
  } finally {
    remove();
  }
  tell({
    narration: 'The scratch home and its processes are gone. To begin, run "nexus init" in a repository of yours.',
  });
}

async function showMail(stage: Stage): Promise<void> {
  const { nexus } = stage;
  await stage.show('Launch two agents.', 'nexus', 'launch', '--name', 'ada', '--headless', 'scripted');
  await stage.show('', 'nexus', 'launch', '--name', 'bea', '--headless', 'scripted');
  await stage.show('Tell bea something, and kill her.', 'nexus', 'dm', 'bea', '-m', `remember: ${FACT}`, '--wait');

  const { pid } = await nexus.show('bea');
  if (pid !== null) process.kill(pid, 'SIGKILL');
  await nexus.wait('bea', { until: 'offline' });
  stage.tell({ narration: '', command: `kill -9 ${pid}` });

  const revives = 'Have ada ask her, through the MCP tool. That revives bea in the same conversation.';
  const answer = await stage.show(revives, 'nexus', 'dm', 'ada', '-m', 'ask bea: what were you told?', '--wait');
  if (!answer.includes(FACT)) throw new NexusError('internal', 'bea came back without her conversation.');
}

async function showTasks(stage: Stage): Promise<void> {
  for (const [name, text] of Object.entries(SHOP)) writeFileSync(join(stage.cwd, name), text);
  await stage.run('git', 'init');
  await stage.run('git', 'symbolic-ref', 'HEAD', 'refs/heads/main');
  await stage.run('git', 'add', '.');
  await stage.run('git', 'commit', '-m', 'Open the shop');

  await stage.show('Now tasks. A repository says who works on them, and what has to pass.', 'cat', 'nexus.toml');
  await stage.show('Add two. Each gets a fresh agent in a worktree of its own.', 'nexus', 'task', 'add', TAX);
  await stage.show('', 'nexus', 'task', 'add', RECEIPT, '--after', 't_1');
  await stage.show('Wait until they need you.', 'nexus', 'task', 'wait');
  await stage.show(
    'Meanwhile the check failed. It went back to the author, who fixed it.',
    'nexus',
    'log',
    't_1',
    '--turns',
    '1',
  );
  await stage.show('Read the work, and land it.', 'nexus', 'diff', 't_1');
  await stage.show('', 'nexus', 'land', 't_1');
  await stage.show('That starts the second task, from the new main.', 'nexus', 'task', 'wait');
  await stage.show('', 'nexus', 'land', 't_2');
  await stage.show('Each is one commit that has passed the check.', 'nexus', 'tasks', '--all');
  await stage.show('', 'git', 'log', '--oneline');
  await checkLanded(stage);
}

/** Git and the checkout are asked too, since the tour must not take Nexus's word for it. */
async function checkLanded(stage: Stage): Promise<void> {
  const [tax, receipt] = await stage.nexus.tasks({ all: true });
  const commits = await stage.run('git', 'rev-list', '--max-count=2', 'main');
  if (commits !== `${receipt?.landedAs}\n${tax?.landedAs}` || (await stage.run('node', 'receipt.js')) !== 'Total: 1199')
    throw new NexusError('internal', 'The two tasks of the demo are not on main.');
  if (tax?.attempts !== 1)
    throw new NexusError('internal', 'The failed check of the demo did not go back to its author.');
}
