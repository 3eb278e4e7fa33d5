// Opens the pipe to another machine's daemon.
import { randomBytes } from 'node:crypto';
import { finished } from 'node:stream/promises';
import * as z from 'zod';
import { COPY_FOLDER } from '../../../install/copy.js';
import { codeOf } from '../../../protocol/errors.js';
import type { ForegroundRun, Route } from '../../../protocol/machine.js';
import { deferred, unlessAborted, within } from '../../../system/deferred.js';
import { parseJson } from '../../../system/json.js';
import type { Environment } from '../../../system/programs.js';
import { oneLine } from '../../../text/strings.js';
import { markerOf } from '../../../transport/link-marker.js';
import { LinkError, type Carrier } from '../carrier.js';
import { readAnswers, type Answer } from './answers.js';
import { shellCommand } from './command.js';
import {
  explainAnswer,
  explainEnd,
  explainFlood,
  explainNoProgram,
  explainSilence,
  quoted,
  type Target,
} from './explain.js';
import { packSelf, sendParcel, type Parcel } from './parcel.js';
import { runAttended, runUnattended, type Pipe } from './pipes.js';
import { farScript } from './script.js';

/** For each step: the login, each piece of an install, and the start of the far daemon. */
const STEP_SECONDS = 35;
const SLOW_MS = 5000;
const DRAIN_MS = 200;
const STDERR_LENGTH = 8192;
const MOST_NOTES = 3;

const path = z.string().regex(/^\/[^\0]{1,4096}$/);
const arrival = z.object({ node: path, nexus: path, home: path.optional(), notes: z.array(z.string()).catch([]) });

export interface DialOptions {
  home: string;
  env: Environment;
  /** It ends only a dial in progress. */
  signal: AbortSignal;
  install?: boolean;
  onNotice?: (text: string) => void;
  /** Has the client run the command at its terminal, should the login need a person. */
  foreground?: (item: { run: ForegroundRun }) => void;
}

type Dialled = Carrier & { found: NonNullable<Route['found']> };

/** Rejects with a LinkError, or with the signal's reason. The carrier's input is paused, at the far daemon's first byte. */
export async function dial(name: string, route: Route, options: DialOptions): Promise<Dialled> {
  const { home, env, signal, foreground } = options;
  const target = { name, route };
  const parcel = options.install ? await packSelf() : undefined;
  signal.throwIfAborted();
  const pipe = await runUnattended(shellCommand(route, { attended: false }), env).catch((error: unknown) => {
    throw ['ENOENT', 'EACCES', 'ENOTDIR'].includes(codeOf(error) ?? '') ? explainNoProgram(target) : error;
  });
  try {
    return await converse(pipe, target, { ...options, parcel, attended: false });
  } catch (error) {
    const needsPerson = error instanceof LinkError && ['refused_login', 'unknown_host_key'].includes(error.fault);
    if (!foreground || !needsPerson) throw error;
    const asking = await runAttended(shellCommand(route, { attended: true }), home, foreground, signal);
    return converse(asking, target, { ...options, parcel, attended: true });
  }
}

async function converse(
  pipe: Pipe,
  target: Target,
  { signal, onNotice, parcel, attended }: DialOptions & { parcel: Parcel | undefined; attended: boolean },
): Promise<Dialled> {
  const { input, output, stderr } = pipe;
  const nonce = randomBytes(8).toString('hex');
  const progress = { loggedIn: false, sending: false, said: '' };
  const lastWords = (): Promise<unknown> =>
    within(DRAIN_MS, Promise.allSettled([finished(stderr, { writable: false })]));
  // A broken pipe shows as the end of the input. Why it broke may still be unread.
  for (const stream of [input, output, stderr]) stream.on('error', () => void lastWords().then(() => pipe.end()));
  stderr.setEncoding('utf8').on('data', (text: string) => {
    progress.said = (progress.said + text).slice(-STDERR_LENGTH);
    if (attended && !progress.loggedIn && oneLine(text)) onNotice?.(oneLine(text));
  });

  const late = deferred<never>();
  const timer = setTimeout(() => {
    // A person may take any time over a prompt.
    if (!attended || progress.loggedIn) late.reject(explainSilence(target, STEP_SECONDS, progress));
  }, STEP_SECONDS * 1000);
  // What it has said may be an address at which to approve the login.
  const slow = setTimeout(() => {
    if (!attended && !progress.sending) onNotice?.(`Waiting for ${target.name}. ${quoted(progress.said)}`.trim());
  }, SLOW_MS);
  const isLast = ({ word }: Answer): boolean => {
    if (word === 'hello' && !progress.loggedIn) progress.loggedIn = true;
    else if (word === 'send' && parcel && !progress.sending) {
      progress.sending = true;
      onNotice?.(`Copying Nexus to ${target.name}, where its command is ~/${COPY_FOLDER}/bin/nexus.`);
      sendParcel(parcel.data, output, () => timer.refresh());
    } else return true;
    timer.refresh();
    return false;
  };

  try {
    const reading = readAnswers(input, markerOf(nonce), isLast);
    output.write(farScript(nonce, target.route.found, parcel?.unpacking));
    const gone = pipe.exited.then(async () => (await within(DRAIN_MS, reading)) ?? { printed: '', flooded: false });
    const last = await unlessAborted(Promise.race([reading, gone, late.promise]), signal);
    if ('printed' in last) {
      if (last.flooded) throw explainFlood(target);
      await lastWords();
      throw explainEnd(target, progress.said || last.printed, progress);
    }
    const arrived = last.word === 'up' && arrival.safeParse(parseJson(last.detail)).data;
    if (!arrived) throw explainAnswer(target, last);
    const { notes, ...found } = arrived;
    for (const note of notes.slice(0, MOST_NOTES)) onNotice?.(`On ${target.name}: ${quoted(note)}`);
    return { input, output, end: () => pipe.end(), found };
  } catch (error) {
    pipe.end();
    throw error;
  } finally {
    clearTimeout(timer);
    clearTimeout(slow);
  }
}
