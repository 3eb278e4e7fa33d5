import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { Nexus } from '../client/nexus.js';
import { addressOn } from '../protocol/address.js';
import type { Agent } from '../protocol/agent.js';
import { timing as timings, type Message } from '../protocol/message.js';
import { labelOf } from '../protocol/names.js';
import { plain } from '../text/paint.js';
import { hasCaveat, receipt } from '../text/receipt.js';
import { Transcript } from '../text/transcript.js';
import { failed, said, tool, type Tool } from './tool.js';

const LOG_LENGTH = 40_000;

const message = z.string().describe('The text to send.');
const timing = timings
  .optional()
  .describe(
    'If they are busy: interrupt (the default) cuts in, yield_turn waits for their turn to end, steer joins it.',
  );
const group = { project: z.string().optional(), role: z.string().optional() };

export function mailTools(nexus: Nexus): Tool[] {
  return [
    tool({
      name: 'dm',
      title: 'Send a message',
      effect: 'adds',
      description: 'Send a message to another agent, or to "human", your user. An offline agent is revived for it.',
      input: {
        to: z
          .string()
          .describe('A name from members, such as "ada", "api/reviewer" or "bea@box" on another machine, or "human".'),
        message,
        wait: z.boolean().optional().describe('Wait for their answer and return it.'),
        timeout: z.number().positive().optional().describe('Seconds to wait at most. Default: 300.'),
        timing,
        key: z.string().optional().describe('Sends only once for the same key.'),
        at: z
          .string()
          .optional()
          .describe('Holds it until then, such as "9am" or "in 2 hours". It may be to yourself.'),
      },
      run: async ({ to, message, wait, timeout, at, ...rest }, signal) => {
        const options = { ...rest, at: at ? await timeOf(at, rest.key) : undefined };
        if (!wait) return sent(await nexus.send(to, message, options));
        const asked = await nexus.ask(to, message, { ...options, signal, timeoutMs: timeout && timeout * 1000 });
        if (asked.answer === undefined) return failed(receipt(asked));
        return said(
          [asked.answer || '(The turn ended without an answer.)', ...(hasCaveat(asked) ? [receipt(asked)] : [])].join(
            '\n\n',
          ),
        );
      },
    }),

    tool({
      name: 'reply',
      title: 'Reply to the last sender',
      effect: 'adds',
      description: 'Send a message to whoever last wrote to you.',
      input: { message, timing },
      run: async ({ message, timing }) => sent(await nexus.reply(message, { timing })),
    }),

    tool({
      name: 'broadcast',
      title: 'Send a message to many',
      effect: 'adds',
      description: 'Send a message to every other agent, or to those of a project or role.',
      input: { message, ...group, timing },
      run: async ({ message, ...options }) =>
        said((await nexus.broadcast(message, options)).map(receipt).join('\n') || 'No agent matches.'),
    }),

    tool({
      name: 'members',
      title: 'List the agents',
      effect: 'reads',
      description:
        'List the agents and what each is doing. One on another machine is named name@machine; while it is not reachable, its state is the last known, and mail to it waits.',
      input: group,
      run: async (wanted) => said(JSON.stringify((await nexus.members(wanted)).map(summary))),
    }),

    tool({
      name: 'whoami',
      title: 'Say who you are',
      effect: 'reads',
      description: 'Say who you are in Nexus.',
      input: {},
      run: async () => {
        const agent = await nexus.calls.call('whoami', {});
        return said(JSON.stringify(agent ? summary(agent) : { name: 'human' }));
      },
    }),

    tool({
      name: 'claim_name',
      title: 'Choose your name',
      effect: 'sets',
      description: 'Choose your name, if you have none yet.',
      input: { name: z.string().describe('A letter, then up to 31 letters, digits, "-" or "_".') },
      run: async ({ name }) => said(`You are now "${labelOf(await nexus.calls.call('claimName', { name }))}".`),
    }),

    tool({
      name: 'read_log',
      title: "Read an agent's record",
      effect: 'reads',
      description: "Read the last turns of an agent's record, without disturbing it.",
      input: {
        agent: z.string().describe('A name from members, which may be name@machine.'),
        turns: z.int().min(1).optional().describe('Default: 3.'),
        through: z.int().min(1).optional().describe('The number of the last turn to read. Default: the latest.'),
      },
      run: async ({ agent, turns = 3, through }) => {
        const transcript = new Transcript(agent, plain);
        let text = '';
        for await (const row of nexus.log(agent, through === undefined ? { turns } : {})) {
          if (row.turn > (through ?? Infinity)) break;
          if (row.turn > (through ?? 0) - turns) text = (text + transcript.add(row)).slice(-LOG_LENGTH);
        }
        return said(text.length === LOG_LENGTH ? `[… the start is cut]\n${text}` : text || 'The record is empty.');
      },
    }),
  ];
}

async function timeOf(text: string, key: string | undefined): Promise<Date> {
  const { readTime } = await import('../text/times.js');
  return readTime(text, new Date(), { mayBePast: key !== undefined });
}

function sent(message: Message): CallToolResult {
  return said(receipt(message));
}

/** A model copies the name, so that is the whole address. */
function summary(agent: Agent): Partial<Agent> {
  const { name, machine, reachable, sessionId, harness, project, role, state, detail, paused, queued } = agent;
  const who = { name: name && addressOn(machine, name), machine, reachable, sessionId, harness, project, role };
  return { ...who, state, detail, paused, queued, cwd: agent.cwd, lastTurn: agent.lastTurn };
}
