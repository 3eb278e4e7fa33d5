import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { World } from '../test/support/world.js';

/** The clock that the stand-in agents log by. */
export const now = () => performance.timeOrigin + performance.now();

function quantile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))]!;
}

export const median = (values: number[]) => quantile(values, 0.5);

/** Milliseconds from the spawn of a command to its exit. A world's environment has no NODE_EXTRA_CA_CERTS. */
export async function timeCommand(world: World, [program, ...args]: string[]) {
  const start = now();
  const command = spawn(program!, args, { cwd: world.project, env: world.env, stdio: 'ignore' });
  const [code] = (await once(command, 'exit')) as [number];
  if (code !== 0) throw new Error(`${[program, ...args].join(' ')} exited ${code}`);
  return now() - start;
}

/** Runs each piece of work in turn, round after round, so that drift in the machine falls on all alike. */
export async function interleave(
  rounds: number,
  works: Record<string, () => Promise<number>>,
  warmUp = Math.ceil(rounds / 10),
) {
  const samples: Record<string, number[]> = Object.fromEntries(Object.keys(works).map((name) => [name, []]));
  for (let round = -warmUp; round < rounds; round++) {
    for (const [name, work] of Object.entries(works)) {
      const ms = await work();
      if (round >= 0) samples[name]!.push(ms);
    }
  }
  return samples;
}

export const bareNode = (world: World) => ({ 'node -e 0': () => timeCommand(world, [process.execPath, '-e', '0']) });

/** Medians and p99, with each median as a multiple of that of `node -e 0`. */
export function printTimes(title: string, samples: Record<string, number[]>) {
  const base = samples['node -e 0'] && median(samples['node -e 0']);
  const row = (values: number[]) => ({
    'median ms': round(median(values)),
    'p99 ms': round(quantile(values, 0.99)),
    ...(base && { 'x node': round(median(values) / base, 2) }),
  });
  printTable(title, Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, row(values)])));
}

export function printTable(title: string, rows: object) {
  console.log(`\n${title}`);
  console.table(rows);
}

/** A table to paste into docs/performance.md. */
export function printMarkdown(title: string, head: string[], rows: (string | number)[][]) {
  const cell = (value: string | number) => value.toLocaleString('en');
  const lines = [head, head.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`);
  console.log(`\n${title}\n\n${lines.join('\n')}`);
}

/** A size that the environment may change. */
export function count(variable: string, usual: number, least: number) {
  const value = Number(process.env[variable] ?? usual);
  if (Number.isInteger(value) && value >= least) return value;
  throw new Error(`${variable} takes a whole number of at least ${least}.`);
}

export const round = (value: number, digits = 1) => Number(value.toFixed(digits));

/** From /proc, so only on Linux. Private memory is the anonymous part of RSS. */
export function resourcesOf(pid: number) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const megabytes = (field: string) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)![1]) / 1024;
  const threads = readdirSync(`/proc/${pid}/task`).map((task) =>
    readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'),
  );
  const files = readdirSync(`/proc/${pid}/fdinfo`)
    .filter((fd) => existsSync(`/proc/${pid}/fdinfo/${fd}`))
    .map((fd) => readFileSync(`/proc/${pid}/fdinfo/${fd}`, 'utf8'));
  return {
    rss: megabytes('VmRSS'),
    peak: megabytes('VmHWM'),
    private: megabytes('RssAnon'),
    cpuMs: threads.reduce((sum, line) => sum + Number.parseInt(line) / 1e6, 0),
    files: files.length,
    watches: files.join('').split('inotify wd').length - 1,
  };
}
