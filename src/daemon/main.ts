// The daemon process. Whoever started it reads its stdout: nothing once it serves, else the error that stopped it.
import { closeSync, existsSync, openSync, writeSync } from 'node:fs';
import type { Logger } from 'winston';
import { currentBuild, saveCodeCache } from '../install/build.js';
import { makePrivateDirectory, paths } from '../install/home.js';
import { messageOf, toNexusError } from '../protocol/errors.js';
import { deferred } from '../system/deferred.js';
import { serveClient } from './api/server.js';
import { Daemon } from './daemon.js';
import { standForElection } from './election.js';
import { watchHome } from './home-watcher.js';
import { closeLog, openLog, type LogForm } from './log.js';

const WARM_UP_MS = 1000;

/** `foreground` is the form in which the log also goes to stdout. */
export function main(home: string, foreground?: LogForm): void {
  run(home, foreground).catch((error: unknown) => {
    const { code, message } = toNexusError(error);
    writeSync(1, foreground === 'text' ? `${message}\n` : JSON.stringify({ code, message }));
    process.exit(1);
  });
}

async function run(home: string, foreground?: LogForm): Promise<void> {
  const serving = deferred<Daemon>();
  const socket = await standForElection(home, (client) => serveClient(client, serving.promise));
  if (!socket) return;

  const log = openLog(home, foreground);
  makePrivateDirectory(paths.manifests(home));
  let leaving: Promise<void> | undefined;
  const daemon: Daemon = new Daemon(home, log, (why) => void (leaving ??= shutDown(daemon, log, why)));
  log.info(`Nexus ${currentBuild().version} (build ${currentBuild().id}) serves ${home} as process ${process.pid}`);
  for (const signal of ['SIGTERM', 'SIGINT'] as const) process.on(signal, () => daemon.shutDown(signal));
  // A fault should end one request, not everybody's.
  process.on('uncaughtException', (error) => log.error(`Unexpected: ${error.stack ?? messageOf(error)}`));
  daemon.takeOver();
  serving.resolve(daemon);
  if (!foreground) {
    closeSync(1);
    openSync('/dev/null', 'w');
  }

  const reload = (): void => {
    if (!existsSync(socket)) return daemon.shutDown('its home was deleted');
    daemon.settings.reload();
    daemon.catalog.reload();
  };
  watchHome(home, reload, (error) => log.warn(`Manifests are not watched: ${messageOf(error)}`));
  setTimeout(saveCodeCache, WARM_UP_MS);
}

/** Agents keep running, and the next daemon takes them over. */
async function shutDown(daemon: Daemon, log: Logger, why: string): Promise<void> {
  log.info(`Stopping: ${why}`);
  await daemon.alerts.close();
  await closeLog(log);
  try {
    daemon.journal.sync();
  } finally {
    process.exit(0);
  }
}
