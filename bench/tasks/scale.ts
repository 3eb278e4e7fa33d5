// Whether the number of tasks shows in what a user waits for.
import { join } from 'node:path';
import { spawn } from 'node-pty';
import type { StoredTask } from '../../src/protocol/stored-task.js';
import { TaskFile } from '../../src/store/tasks.js';
import { interleave, median, now, printTable, round } from '../measure.js';
import { withProject, type Project } from './project.js';

const ROUNDS = 7;
/** These are queued in every case, so that each round has one to dispatch. */
const LINED_UP = 10;
const CASES = (['queued', 'landed'] as const).flatMap((bulk) => [100, 10_000].map((count) => ({ bulk, count })));

type Works = Record<string, () => Promise<number>>;

export async function scale() {
  const samples = await withCases(CASES, {}, (works) => interleave(ROUNDS, works));
  const rows: Record<string, Record<string, number>> = {};
  for (const [name, values] of Object.entries(samples)) {
    const [row, column] = name.split(' | ') as [string, string];
    (rows[row] ??= {})[column] = round(median(values));
  }
  printTable(`Median ms of ${ROUNDS}, by the number of tasks and the state of most`, rows);
}

/** All the daemons run at once, so that their rounds can be interleaved. */
function withCases<T>([first, ...others]: typeof CASES, works: Works, use: (works: Works) => Promise<T>): Promise<T> {
  if (!first) return use(works);
  return withProject(10, 'parallel = 1', async (project) => {
    const own = Object.entries(await prepare(project, first));
    const named = own.map(([name, work]) => [`${name} | ${first.count} ${first.bulk}`, work] as const);
    return withCases(others, { ...works, ...Object.fromEntries(named) }, use);
  });
}

async function prepare(project: Project, { bulk, count }: (typeof CASES)[number]): Promise<Works> {
  const { tool, nexus, world } = project;
  const never = join(world.directory('holds'), 'never');
  for (let number = 1; number <= LINED_UP; number++) await project.add(`mark-${number}\n[[silent ${never}]]`);
  await tool.arrival('mark-1');
  await tool.time(['daemon', 'stop']);
  writeTasks(world.nexusHome, count, bulk);
  await tool.time(['daemon', 'start']);
  if ((await nexus.tasks({ all: true })).length !== count) throw new Error('The daemon has not read every task.');

  let working = 1;
  return {
    'nexus tasks': () => tool.time(['tasks']),
    'board request': async () => {
      const start = now();
      await nexus.calls.collect('board', {});
      return now() - start;
    },
    'nexus top, first frame': () => firstFrame(project, `t_${working}`),
    'dispatch: cancel to next prompt': async () => {
      const start = now();
      await nexus.cancelTask(`t_${working}`);
      const ms = (await tool.arrival(`mark-${++working}`)) - start;
      await nexus.waitTasks([`t_${working - 1}`]);
      return ms;
    },
  };
}

/** Copies of the last that was added. `add` would sync each, and a change that has every field reads the same. */
function writeTasks(home: string, count: number, state: StoredTask['state']) {
  const file = new TaskFile(home);
  const model = file.tasks.get(`t_${LINED_UP}`)!;
  for (let number = LINED_UP + 1; number <= count; number++) {
    const task = { ...model, id: `t_${number}`, mark: `m_${number}`, state };
    file.tasks.set(task.id, task);
    file.update([[task, task]], { sync: false });
  }
}

/** Until the dashboard, in a real terminal, has drawn this name. */
function firstFrame({ tool, world }: Project, name: string) {
  const [program, ...args] = tool.command;
  const start = now();
  const top = spawn(program!, [...args, 'top'], { cols: 120, rows: 40, cwd: world.project, env: world.env });
  return new Promise<number>((resolve, reject) => {
    let [screen, ms] = ['', 0];
    top.onData((data) => {
      if (ms > 0 || !(screen += data).includes(name)) return;
      ms = now() - start;
      top.kill();
    });
    top.onExit(() => (ms > 0 ? resolve(ms) : reject(new Error(`nexus top did not show ${name}: ${screen}`))));
  });
}
