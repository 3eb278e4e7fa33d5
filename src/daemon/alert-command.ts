import type { Alert } from '../protocol/events.js';
import { within } from '../system/deferred.js';
import type { Environment } from '../system/programs.js';
import { clip } from '../text/strings.js';
import { excerpt } from '../text/words.js';

const COMMAND_MS = 30_000;
/** A job that the command leaves behind may hold its stderr open. */
const LAST_WORDS_MS = 200;
/** Linux refuses a variable of over 128 KiB, and a character may take three bytes. */
const REQUEST_LENGTH = 32_000;

/** Resolves with why it failed, or null. The alert goes in variables, so none of it is read as shell. */
export async function runAlertCommand(command: string, alert: Alert, env: Environment): Promise<string | null> {
  const { execa } = await import('execa');
  const variables = {
    NEXUS_ALERT: alert.text,
    NEXUS_ALERT_KIND: alert.kind,
    NEXUS_ALERT_AGENT: alert.agent,
    NEXUS_ALERT_TASK: alert.task ?? '',
    NEXUS_ALERT_URL: alert.url ?? '',
    NEXUS_ALERT_REQUEST: alert.request?.id ?? '',
    NEXUS_ALERT_REQUEST_TEXT: clip(alert.request?.text ?? '', REQUEST_LENGTH),
  };
  const running = execa(command, {
    shell: true,
    env: { ...env, ...variables },
    stdio: ['ignore', 'ignore', 'pipe'],
    buffer: false,
    timeout: COMMAND_MS,
    reject: false,
  });
  let said = '';
  running.stderr.setEncoding('utf8').on('data', (text: string) => (said = (said + text).slice(-1000)));
  await Promise.race([running, new Promise((resolve) => running.once('exit', resolve))]);
  const { timedOut, originalMessage } = (await within(LAST_WORDS_MS, running)) ?? {};
  const { exitCode, signalCode } = running;
  if (exitCode === 0) return null;
  const how = signalCode ? `was ended by ${signalCode}` : `exited with code ${exitCode}`;
  const cause = timedOut ? `It did not end in ${COMMAND_MS / 1000} s.` : (originalMessage ?? '') || `It ${how}.`;
  return excerpt(`${cause} ${said}`, 500);
}
