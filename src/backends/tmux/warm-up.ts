// A server answers before the plugins of tmux.conf have done. One that restores sessions then replaces the
// server's only pane, or types saved commands into panes that it takes for its own. So a new pane waits for them.
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import { makePrivateDirectory } from '../../install/home.js';
import { within } from '../../system/deferred.js';
import { listProcesses, pidsWithVariable } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';
import { descendants } from '../../system/descendants.js';
import { ANSWER_MS, runTmux, TmuxError, type Server } from './server.js';
import { survey, type PaneRow } from './survey.js';
import { toArgv, type TmuxCommand } from './syntax.js';

/** After this long, whatever a server still runs is there to stay. */
const YOUNG_MS = 15_000;
/** So is a set of processes that has not changed for this long. */
const STILL_MS = 3000;
const CHECK_MS = 100;
const ATTEMPTS = 3;
const SPARE_SECONDS = 60;

export interface WarmUp {
  /** The whole environment of a server that has to be started. */
  env: Environment;
  /** Commands that come before any other, after tmux.conf. */
  setUp?: TmuxCommand[];
}

/** Runs `use` with the panes of a server that is up and has finished starting. */
export async function withWarmServer<T>(
  server: Server,
  how: WarmUp,
  use: (panes: PaneRow[]) => Promise<T>,
): Promise<T> {
  const panes = await survey(server);
  const [first] = panes;
  if (first) {
    if (how.setUp) await runTmux(server, how.setUp);
    const outcome = await awaitJobs(server, first.pid, Number(first.start_time) * 1000 + YOUNG_MS, panes);
    return use(outcome === 'none' ? panes : await survey(server));
  }
  const { pid, release } = await holdOpen(server, how);
  try {
    const outcome = pid ? await awaitJobs(server, pid, Date.now() + YOUNG_MS, []) : 'none';
    const now = await survey(server);
    if (outcome === 'running' && now.length === 0) await openSparePane(server, pid, how.env);
    return await use(now);
  } finally {
    release();
  }
}

/**
 * Starts the server, and keeps a client on it, since it would end with no session. There is no pid to wait on for
 * a server that will take no agent or that fails: the commands that follow report what tmux says.
 */
async function holdOpen(server: Server, how: WarmUp, attempt = 1): Promise<{ pid: string; release: () => void }> {
  const { env, setUp = [] } = how;
  // tmux makes the directory only for a socket that it names itself.
  makePrivateDirectory(dirname(server.socket));
  const announce = ['display-message', '-p', 'up #{?exit-unattached,,#{pid}}'];
  const args = ['-u', '-S', server.socket, ...toArgv([['start-server'], ...setUp, announce, ['source-file', '-']])];
  const client = execa(server.program, args, { cwd: '/', env, extendEnv: false, stderr: 'ignore', reject: false });
  const announced = new Promise<string | null>((resolve) => {
    createInterface(client.stdout).on('line', (line) => line.startsWith('up ') && resolve(line.slice(3)));
    void client.then(() => resolve(null));
  });
  const pid = await within(ANSWER_MS, announced);
  if (pid === null && attempt < ATTEMPTS) {
    // A server on its way out drops new clients.
    await delay(CHECK_MS * attempt);
    return holdOpen(server, how, attempt + 1);
  }
  if (pid !== undefined) return { pid: pid ?? '', release: () => client.stdin.end() };
  client.kill('SIGKILL');
  throw new TmuxError(server, 'its server did not finish reading tmux.conf');
}

async function awaitJobs(
  server: Server,
  pid: string,
  until: number,
  known: PaneRow[],
): Promise<'none' | 'ended' | 'running'> {
  if (Date.now() >= until || !jobsOf(server, pid, known)) return 'none';
  let [last, changed] = ['?', Date.now()];
  while (Date.now() < Math.min(until, changed + STILL_MS)) {
    const jobs = jobsOf(server, pid, await survey(server));
    // Twice, since one line of tmux.conf may have ended and the next not begun.
    if (!jobs && !last) return 'ended';
    if (jobs !== last) [last, changed] = [jobs, Date.now()];
    await delay(CHECK_MS);
  }
  return 'running';
}

/** The pids of what the server runs outside its panes. A job of tmux.conf has no session, and may be an orphan. */
function jobsOf({ socket }: Server, pid: string, panes: PaneRow[]): string {
  const outsidePanes = listProcesses().filter((entry) => !panes.some(({ pane_pid }) => Number(pane_pid) === entry.pid));
  const jobs = new Set([...descendants(Number(pid), outsidePanes), ...pidsWithVariable(`TMUX=${socket},${pid},-1`)]);
  return [...jobs].sort().join();
}

/** For a restore that comes later still. It replaces no pane on a server that has two. */
async function openSparePane(server: Server, pid: string, env: Environment): Promise<void> {
  const script = `echo 'Nexus keeps this pane open while tmux starts. It closes by itself.'; sleep ${SPARE_SECONDS}`;
  const name = `nexus+${pid}`;
  const commands = [
    ['new-session', '-d', '-s', name, '--', '/bin/sh', '-c', script],
    ['set-option', '-q', '-t', `=${name}:`, 'destroy-unattached', 'off'],
    ['set-option', '-qp', '-t', `=${name}:`, 'remain-on-exit', 'off'],
  ];
  await runTmux(server, commands, env).catch((error: unknown) => {
    // Another agent's start has opened it. Any other failure comes again with the agent's own pane.
    if (!(error instanceof TmuxError)) throw error;
  });
}
