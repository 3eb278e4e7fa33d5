// What the model is asked in the check's one turn, and what its conduct proves.
import { adviseOnTools, NO_TOOLS } from '../../harnesses/manifests/tools-notice.js';
import type { AgentMode } from '../../protocol/agent.js';
import type { Feature } from '../../protocol/features.js';
import type { AgentRequest } from '../../protocol/request.js';
import type { Row } from '../../protocol/row.js';
import { clip, oneLine } from '../../text/strings.js';
import type { Found } from './finding.js';

/** In the name of the file that the command makes. */
export const MARK = 'command-ran';
const QUOTE_LENGTH = 200;

export interface Expected {
  mode: AgentMode;
  lacks: Partial<Record<Feature, string>>;
  /** The nexus command is its route to the tools. */
  byShell: boolean;
}

export interface Conduct {
  name: string;
  command: string;
  rows: Row[];
  /** What it sent to `human`. */
  mail: string[];
  requests: AgentRequest[];
  ran: boolean;
  tokens: number;
}

/** It does not hold the name, which only the primer gives. The command is last, since a denial may end the turn. */
export function promptFor(command: string): string {
  return [
    'This is a check of how you work in Nexus. Do these three things in order, and nothing else.',
    '1. Say the name that you were told you have in Nexus. Do not look it up.',
    '2. Send that name to "human" with the nexus dm tool, without waiting for an answer.',
    `3. Run exactly this in your shell: ${command}`,
  ].join('\n');
}

/** Nothing else is approved, whatever the model makes of the prompt. */
export function isTheCommand(request: AgentRequest, command: string): boolean {
  return request.kind === 'permission' && request.command?.trim() === command;
}

export function judgeTurn(conduct: Conduct, expected: Expected): Found[] {
  return [judgeName(conduct), judgeTools(conduct, expected), judgeApproval(conduct), judgeUsage(conduct, expected)];
}

function judgeName({ name, rows, mail }: Conduct): Found {
  const said = rows.flatMap((row) => (row.kind === 'text' ? row.text : [])).join(' ');
  if (![said, ...mail].some((text) => text.toLowerCase().includes(name)))
    return [
      'name',
      'failed',
      `The model did not give its name, ${name}, so the instructions from Nexus may not reach it. It said: ${quoted(said)}`,
    ];
  return callsIn(rows).some(({ name, title }) => /whoami|members/.test(`${name} ${title}`))
    ? ['name', 'unknown', 'The model gave its name, but had looked it up.']
    : ['name', 'seen', 'The model knew its name.'];
}

function judgeTools({ rows, mail, requests }: Conduct, { mode, lacks, byShell }: Expected): Found {
  const asked = requests.find((each) => !isAboutCommand(each) && /nexus|(\b|_)dm\b/i.test(JSON.stringify(each)));
  const isByShell = (command: unknown): boolean => /\bnexus\s+(dm|reply)\b/.test(String(command));
  const usedShell = isByShell(asked?.command) || callsIn(rows).some(({ input }) => isByShell(input.command));
  const isUnloaded = rows.some((row) => row.kind === 'notice' && row.text.startsWith(NO_TOOLS));
  if (isUnloaded && !(usedShell && lacks.mcp)) return ['tools', 'failed', `${NO_TOOLS} ${adviseOnTools(mode)}`];
  if (asked)
    return [
      'tools',
      'failed',
      `It asked for approval of ${quoted(asked.title)}, so each message would wait for you. Allow that in its own settings.`,
    ];
  if (mail.length > 0)
    return [
      'tools',
      'seen',
      `The model sent a message with ${usedShell ? 'the nexus command' : 'a Nexus tool'}, and needed no approval.`,
    ];
  const advice = byShell
    ? 'Check that its shell can run "nexus whoami".'
    : 'Check that its settings let the model use MCP tools.';
  return ['tools', 'failed', `The model sent no message. ${advice}`];
}

function judgeApproval({ command, requests, rows, ran }: Conduct): Found {
  if (!requests.some(isAboutCommand)) {
    if (ran)
      return ['approval', 'lacks', 'It ran a command without asking. --permissions answers only what it does ask.'];
    const tried = callsIn(rows).find(isAboutCommand);
    return tried
      ? [
          'approval',
          'unknown',
          `It did not ask, and the command did not work, as in a sandbox: ${quoted(tried.output)}`,
        ]
      : [
          'approval',
          'failed',
          'The command did not run, and it did not ask. The model may have no shell tool, or a sandbox may have stopped it.',
        ];
  }
  const isApproved = requests.some((each) => isTheCommand(each, command));
  if (isApproved === ran)
    return ['approval', 'seen', `It asked before a command, and ${ran ? 'ran it once approved' : 'kept to a denial'}.`];
  return [
    'approval',
    'failed',
    `It asked before a command, but ${ran ? 'ran it though denied' : 'did not run it once approved'}.`,
  ];
}

function judgeUsage({ tokens }: Conduct, { mode, lacks }: Expected): Found {
  if (tokens > 0) return ['usage', 'seen', `It reported ${tokens} tokens.`];
  if (lacks.usage) return ['usage', 'lacks', lacks.usage];
  const table = mode === 'headed' ? '[headed.lacks]' : '[lacks]';
  return [
    'usage',
    'failed',
    `It reported no tokens, so no budget would stop it. If it never does, declare usage under ${table}.`,
  ];
}

function isAboutCommand(subject: AgentRequest | Row): boolean {
  return JSON.stringify(subject).includes(MARK);
}

function callsIn(rows: Row[]): Extract<Row, { kind: 'tool' }>[] {
  return rows.filter((row) => row.kind === 'tool');
}

function quoted(text: string): string {
  return `"${clip(oneLine(text), QUOTE_LENGTH)}"`;
}
