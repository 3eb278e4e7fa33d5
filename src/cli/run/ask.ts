// Puts an agent's request to the person at this terminal. Standard input may be a pipe, so it opens the terminal itself.
import { on } from 'node:events';
import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty, ReadStream, WriteStream } from 'node:tty';
import type { Nexus } from '../../client/nexus.js';
import { refuse } from '../../client/run-once.js';
import type { Agent } from '../../protocol/agent.js';
import { codeOf, messageOf } from '../../protocol/errors.js';
import { labelOf } from '../../protocol/names.js';
import type { AgentRequest, Question, Reply } from '../../protocol/request.js';
import { paintFor, type Paint } from '../../text/paint.js';
import { replyFromLine } from '../../text/replies.js';
import { questionLines, requestLines } from '../../text/requests.js';
import { oneLine } from '../../text/strings.js';
import type { CommandContext } from '../context.js';

/** What was typed before the request showed is no answer to it. It arrives within this time. */
const TYPED_AHEAD_MS = 50;

type Prompt = (lines: string[], prompt: string) => Promise<string>;

export async function askAtTerminal({ nexus, out }: CommandContext, agent: Agent, settled: AbortSignal): Promise<void> {
  const [request] = agent.requests;
  if (!request && agent.mode === 'headless') refuse(agent);
  const terminal = openTerminal() ?? refuse(agent);
  const { input, output } = terminal;
  try {
    if (!request)
      return out.note(`${labelOf(agent)} needs you in its terminal: "nexus attach ${labelOf(agent)}". ${agent.detail}`);
    const reader = createInterface({ input, terminal: false });
    await sleep(TYPED_AHEAD_MS);
    const typed = on(reader, 'line', { signal: settled, close: ['close'] }) as AsyncIterator<[string], undefined>;
    const prompt: Prompt = async (lines, words) => {
      output.write(lines.map((line) => `${line}\n`).join(''));
      for (;;) {
        output.write(`${words} `);
        const [line] = (await typed.next()).value ?? refuse(agent);
        if (line.trim()) return line.trim();
      }
    };
    await settle(nexus, agent.sessionId, request, prompt, paintFor(output));
  } catch (error) {
    // It has been answered elsewhere.
    if (codeOf(error) !== 'not_possible') throw error;
    out.note(messageOf(error));
  } finally {
    input.destroy();
    output.destroy();
  }
}

async function settle(nexus: Nexus, agent: string, request: AgentRequest, prompt: Prompt, paint: Paint): Promise<void> {
  const { id, always, questions } = request;
  if (questions) {
    const replies: Reply[] = [];
    for (const question of questions) replies.push(await replyTo(question, prompt, paint));
    return void (await nexus.answer(agent, replies, id));
  }
  const grant = always ? ` a also allows ${oneLine(always)},` : '';
  const typed = await prompt(['', ...requestLines(request, paint)], `y allows,${grant} n denies, or say why not:`);
  if (/^y(es)?$/i.test(typed)) await nexus.approve(agent, id);
  else if (always && /^a(lways)?$/i.test(typed)) await nexus.approve(agent, id, { always: true });
  else await nexus.deny(agent, id, { reason: /^no?$/i.test(typed) ? undefined : typed });
}

async function replyTo(question: Question, prompt: Prompt, paint: Paint): Promise<Reply> {
  const ways = [question.options.length > 0 && 'your choice', question.free && 'your own words'].filter(Boolean);
  for (let lines = ['', ...questionLines(question, paint)]; ;) {
    const read = replyFromLine(question, await prompt(lines, `Type ${ways.join(' or ')}:`));
    if ('reply' in read) return read.reply;
    lines = [read.refusal];
  }
}

function openTerminal(): { input: ReadStream; output: WriteStream } | undefined {
  if (!isatty(0) && !isatty(2)) return undefined;
  try {
    return { input: new ReadStream(openSync('/dev/tty', 'r')), output: new WriteStream(openSync('/dev/tty', 'w')) };
  } catch {
    // It has been cut loose from that terminal, as by setsid.
    return undefined;
  }
}
