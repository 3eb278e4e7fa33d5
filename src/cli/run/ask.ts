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
import type { AgentRequest, Reply } from '../../protocol/request.js';
import { paintFor, type Paint } from '../../text/paint.js';
import { questionLines, replyFrom, requestLines } from '../../text/requests.js';
import { oneLine, printable } from '../../text/strings.js';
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
    if (!request) return out.note(`${labelOf(agent)} needs you in its terminal: "nexus attach ${labelOf(agent)}". ${agent.detail}`);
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
    for (;;) {
      try {
        return await settle(nexus, agent.sessionId, request, prompt, paintFor(output));
      } catch (error) {
        // It has been answered elsewhere.
        if (codeOf(error) === 'not_possible') return out.note(messageOf(error));
        if (codeOf(error) !== 'bad_usage') throw error;
        output.write(`${printable(messageOf(error)).split('\n')[0]}\n`);
      }
    }
  } finally {
    input.destroy();
    output.destroy();
  }
}

async function settle(nexus: Nexus, agent: string, request: AgentRequest, prompt: Prompt, paint: Paint): Promise<void> {
  const { id, always, questions } = request;
  if (questions) {
    const replies: Reply[] = [];
    for (const question of questions) {
      const ways = [question.options.length > 0 && 'your choice', question.free && 'your own words'].filter(Boolean);
      replies.push(replyFrom(question, await prompt(['', ...questionLines(question, paint)], `Type ${ways.join(' or ')}:`)));
    }
    return void (await nexus.answer(agent, replies, id));
  }
  const grant = always ? ` a also allows ${oneLine(always)},` : '';
  const typed = await prompt(['', ...requestLines(request, paint)], `y allows,${grant} n denies, or say why not:`);
  if (/^y(es)?$/i.test(typed)) await nexus.approve(agent, id);
  else if (always && /^a(lways)?$/i.test(typed)) await nexus.approve(agent, id, { always: true });
  else await nexus.deny(agent, id, { reason: /^no?$/i.test(typed) ? undefined : typed });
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
