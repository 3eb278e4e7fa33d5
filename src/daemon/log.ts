import { dirname } from 'node:path';
import { createLogger, format, transports, type Logger } from 'winston';
import { makePrivateDirectory, paths } from '../install/home.js';
import { within } from '../system/deferred.js';
import { logLine } from '../text/log-line.js';

const FILE_BYTES = 2 * 1024 * 1024;
const FILES = 3;
const FLUSH_MS = 1000;

export type LogForm = 'text' | 'json';

export function openLog(home: string, foreground?: LogForm): Logger {
  const filename = paths.daemonLog(home);
  makePrivateDirectory(dirname(filename));
  const file = new transports.File({
    filename,
    maxsize: FILE_BYTES,
    maxFiles: FILES,
    tailable: true,
    options: { flags: 'a', mode: 0o600 },
  });
  const log = createLogger({
    format: format.printf(({ level, message }) => logLine(level, String(message))),
    transports: foreground
      ? [file, new transports.Console(foreground === 'json' ? { format: format.json() } : {})]
      : [file],
  });
  // A log that cannot be written must not stop the mail.
  return log.on('error', () => {});
}

/** An exit straight after logging would lose the last lines. */
export async function closeLog(log: Logger): Promise<void> {
  const written = new Promise((resolve) => (log.transports[0] ?? log).once('finish', resolve));
  log.end();
  await within(FLUSH_MS, written);
}
