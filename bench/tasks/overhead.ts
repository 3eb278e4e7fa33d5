// Nexus's own time at the two ends of a task, beside the same steps by hand.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toFrame } from '../../src/transport/framing.js';
import { ACP_AGENT } from '../../test/support/stand-in/install.js';
import { median, now, printTable, round, timeCommand } from '../measure.js';
import { withProject, WRITE, type Project } from './project.js';

const SIZES = [
  { files: 100, rounds: 15 },
  { files: 50_000, rounds: 7 },
];
const WORK = `land = "auto"\ncheck = 'date +%s%3N > "$HOME/checked"'`;

type Sample = Awaited<ReturnType<typeof measure>>;

export async function overhead() {
  for (const { files, rounds } of SIZES) {
    const samples = await withProject(files, WORK, async (project) => {
      // The first task makes the scratch worktree, which is kept warm from then on.
      await byNexus(project);
      const all: Sample[] = [];
      while (all.length < rounds) all.push(await measure(project, `hand${all.length}`));
      return all;
    });
    print(`A task in a repository of ${files} files, median ms of ${rounds}`, samples);
  }
}

async function measure(project: Project, name: string) {
  const byHand = await byGit(project, name);
  return {
    ...byHand,
    bare: await bareStart(project),
    launch: await launch(project, name),
    ...(await byNexus(project)),
  };
}

async function byNexus(project: Project) {
  const { tool, nexus, world } = project;
  const id = `t_${(await nexus.tasks({ all: true })).length + 1}`;
  const landing = whenLanded(project, id);
  const [mark, start] = [tool.mark(), now()];
  await tool.time(['task', 'add', `${mark}\n${WRITE}`]);
  const landed = await landing;
  // Its agent and worktree go after that, which must not fall into the next sample.
  await nexus.waitTasks([id]);
  if ((await nexus.task(id)).landedAs !== (await project.git(['rev-parse', 'main'])))
    throw new Error(`${id} is not on main.`);
  const checked = Number(readFileSync(join(world.home, 'checked'), 'utf8'));
  return { toPrompt: (await tool.arrival(mark)) - start, toLanded: landed - checked };
}

/** By its event, since the board gathers changes for a moment. */
async function whenLanded({ nexus }: Project, id: string) {
  for await (const event of nexus.events()) {
    if (event.type !== 'task' || event.task.id !== id) continue;
    if (event.task.state === 'landed') return now();
    if (event.task.state === 'stuck') break;
  }
  throw new Error(`${id} did not land.`);
}

async function byGit(project: Project, name: string) {
  const { world } = project;
  const time = (...args: string[]) => timeCommand(world, ['git', ...args]);
  const cwd = join(world.root, name);
  const worktree = await time('worktree', 'add', '-b', name, cwd, 'main');
  world.write(join(cwd, `${name}.txt`), name);
  await project.git(['add', `${name}.txt`], { cwd });
  await project.git(['commit', '-m', name], { cwd });
  const merge = (await time('rev-parse', '--verify', 'main')) + (await time('merge', '--ff-only', name));
  await project.git(['worktree', 'remove', '--force', cwd]);
  return { worktree, merge };
}

/** All three requests are written at once, so this is the least that any client could take. */
async function bareStart({ tool, world }: Project) {
  const [mark, start] = [tool.mark(), now()];
  const agent = spawn(process.execPath, [ACP_AGENT], { env: world.env, stdio: ['pipe', 'ignore', 'ignore'] });
  const requests = { initialize: {}, 'session/new': {}, 'session/prompt': { prompt: [{ text: mark }] } };
  for (const [method, params] of Object.entries(requests)) agent.stdin.write(toFrame({ id: method, method, params }));
  const ms = (await tool.arrival(mark)) - start;
  agent.stdin.end();
  await once(agent, 'close');
  return ms;
}

async function launch({ tool, nexus }: Project, name: string) {
  const [mark, start] = [tool.mark(), now()];
  await tool.time(['launch', '--name', name, '--headless', '--initial-prompt', mark, 'stand-in']);
  const ms = (await tool.arrival(mark)) - start;
  await nexus.wait(name);
  await nexus.remove(name);
  return ms;
}

function print(title: string, samples: Sample[]) {
  const ms = (...steps: (keyof Sample)[]) =>
    median(samples.map((sample) => steps.reduce((sum, step) => sum + sample[step], 0)));
  const row = (nexus: number, bare: number, launched: number) => ({
    nexus: round(nexus),
    'git + bare start': round(bare),
    'x bare': round(nexus / bare, 2),
    'git + nexus launch': round(launched),
    'x launch': round(nexus / launched, 2),
  });
  printTable(title, {
    'task add to prompt': row(ms('toPrompt'), ms('worktree', 'bare'), ms('worktree', 'launch')),
    'green check to landed': row(ms('toLanded'), ms('merge'), ms('merge')),
    both: row(ms('toPrompt', 'toLanded'), ms('worktree', 'bare', 'merge'), ms('worktree', 'launch', 'merge')),
  });
  const [worktree, bare, launched] = (['worktree', 'bare', 'launch'] as const).map((step) => round(ms(step)));
  console.log(`git worktree add ${worktree}, the bare start ${bare}, nexus launch ${launched}`);
}
