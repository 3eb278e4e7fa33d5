// The daemon process. Whoever started it reads its stdout: nothing once it serves, else the error that stopped it.
import { closeSync, openSync, statSync, writeSync } from 'node:fs';
import type { Logger } from 'winston';
import { currentBuild, saveCodeCache } from '../install/build.js';
import { makePrivateDirectory, paths } from '../install/home.js';
import { messageOf, toNexusError } from '../protocol/errors.js';
import { comebackFlags } from '../store/comeback.js';
import { noteDaemonProcess } from '../store/daemon-process.js';
import { deferred } from '../system/deferred.js';
import { serveClient } from './api/server.js';
import { Daemon } from './daemon.js';
import { standForElection } from './election.js';
import { watchHome } from './home-watcher.js';
import { finishAdoptions } from './launch/adopt.js';
import { closeLog, openLog, type LogForm } from './log.js';

const WARM_UP_MS = 1000;

/** In the foreground, `how` is the form in which the log also goes to stdout. A guard says `comeback`, with its tries. */
export function main(home: string, how?: LogForm | 'comeback', tries?: string): void {
  const foreground = how === 'comeback' ? undefined : how;
  const triesLeft = how === 'comeback' ? Number(tries) : undefined;
  run(home, foreground, triesLeft).catch((error: unknown) => {
    const { code, message } = toNexusError(error);
    writeSync(1, foreground === 'text' ? `${message}\n` : JSON.stringify({ code, message }));
    process.exit(1);
  });
}

async function run(home: string, foreground?: LogForm, triesLeft?: number): Promise<void> {
  const serving = deferred<Daemon>();
  const socket = await standForElection(home, (client) => serveClient(client, serving.promise));
  if (!socket) return;
  // A stop takes the flags away and then dials, so one that found no daemon is seen here.
  if (triesLeft !== undefined && comebackFlags(home).length === 0) process.exit(0);

  const log = openLog(home, foreground);
  makePrivateDirectory(paths.manifests(home));
  // A copy of the home has a socket of the same name.
  const inodeOfSocket = (): number | undefined => statSync(socket, { throwIfNoEntry: false })?.ino;
  const own = inodeOfSocket();
  const daemon: Daemon = new Daemon(
    home,
    log,
    () => exit(daemon, log),
    () => inodeOfSocket() === own,
  );
  log.info(`Nexus ${currentBuild().version} (build ${currentBuild().id}) serves ${home} as process ${process.pid}`);
  for (const signal of ['SIGTERM', 'SIGINT'] as const) process.on(signal, () => daemon.shutDown(signal));
  // A logout sends this, and is no reason to come back.
  if (!foreground) process.on('SIGHUP', () => daemon.shutDown('SIGHUP'));
  // A fault should end one request, not everybody's.
  process.on('uncaughtException', (error) => daemon.faults.report('The daemon hit a fault of its own', error));
  try {
    noteDaemonProcess(home);
  } catch (error) {
    log.warn(`Should this daemon freeze, it will have to be ended by hand: ${messageOf(error)}`);
  }
  daemon.takeOver();
  finishAdoptions(daemon);
  // In the foreground, its end is for whoever runs it to deal with.
  if (!foreground) daemon.guard.begin(triesLeft);
  serving.resolve(daemon);
  if (!foreground) {
    closeSync(1);
    openSync('/dev/null', 'w');
  }

  const reload = (): void => {
    daemon.checkHome();
    if (daemon.leaving) return;
    daemon.settings.reload();
    daemon.catalog.reload();
  };
  watchHome(home, reload, (error) => daemon.faults.report('Manifests and settings are not watched', error));
  setTimeout(saveCodeCache, WARM_UP_MS);
}

async function exit(daemon: Daemon, log: Logger): Promise<void> {
  const sync = (): void => {
    try {
      daemon.journal.sync();
    } catch (error) {
      // The hosts' notes hold the same, and the next daemon reads those.
      if (log.writable) log.error(`The journal was not written: ${messageOf(error)}`);
    }
  };
  daemon.outcomes.save();
  sync();
  await closeLog(log);
  sync();
  process.exit(0);
}
