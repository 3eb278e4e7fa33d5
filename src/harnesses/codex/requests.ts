// The server's requests, as Nexus shows and answers them.
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import type { Answer, Asked } from '../../protocol/request.js';
import { listOf, maybe } from '../shared/lenient.js';
import { fileDiff } from '../shared/requests.js';
import { hunksOf, unwrapCommand, type Change } from './items.js';

const text = z.string().catch('');
const commandRequest = z.object({
  kind: text,
  command: text,
  cwd: text,
  reason: text,
  networkApprovalContext: maybe(z.object({ host: z.string() })),
  additionalPermissions: maybe(jsonObject),
  availableDecisions: maybe(z.array(z.unknown())),
});
const editRequest = z.object({ reason: text, grantRoot: text });
const permissionsRequest = z.object({ reason: text, permissions: jsonObject.catch({}) });
const question = z.object({
  id: z.string(),
  question: z.string(),
  isOther: z.boolean().catch(true),
  isSecret: z.boolean().catch(false),
  options: listOf(z.object({ label: z.string(), description: maybe(z.string()) })),
});
const questionsRequest = z.object({ questions: listOf(question) });
const elicitation = z.object({
  serverName: text,
  message: text,
  title: text,
  url: text,
  requestedSchema: z.unknown().optional(),
  _meta: maybe(
    z.object({
      codex_approval_kind: z.string(),
      tool_params: maybe(jsonObject),
      persist: z.union([z.string(), z.array(z.string())]).catch([]),
    }),
  ),
});

export interface Answerable {
  asked: Asked;
  /** The response to the server. Throws if the answer does not fit. */
  result: (answer: Answer) => JsonObject;
}

/** Only the person at the TUI can answer it. */
export interface Dialog {
  detail: string;
  /** The response where there is no TUI. */
  pass: JsonObject;
}

/** Undefined for a request that asks nothing of a person. `changes` are those of the item that it names. */
export function readRequest(method: string, params: JsonObject, changes: Change[]): Answerable | Dialog | undefined {
  switch (method) {
    case 'item/commandExecution/requestApproval':
      return { asked: askedOfCommand(commandRequest.parse(params)), result: decision };
    case 'item/fileChange/requestApproval':
      return { asked: askedOfEdit(changes, editRequest.parse(params)), result: decision };
    case 'item/permissions/requestApproval':
      return readPermissions(permissionsRequest.parse(params));
    case 'mcpServer/elicitation/request':
      return readElicitation(elicitation.parse(params));
    case 'item/tool/requestUserInput':
      return readQuestions(questionsRequest.parse(params).questions);
    default:
      return undefined;
  }
}

function decision({ allow, always }: Answer): JsonObject {
  if (!allow) return { decision: 'decline' };
  return { decision: always ? 'acceptForSession' : 'accept' };
}

function askedOfCommand(request: z.infer<typeof commandRequest>): Asked {
  const { reason, cwd, networkApprovalContext: network, additionalPermissions: more } = request;
  const command = unwrapCommand(request.command) || undefined;
  // For most commands Codex offers only a rule that it would write to disk.
  const hasGrant = request.availableDecisions?.includes('acceptForSession');
  const tool = request.kind === 'writeStdin' ? 'input to a running command' : 'shell';
  return {
    kind: 'permission',
    title: network ? `network: ${network.host}` : `${tool}: ${command ?? reason}`,
    command,
    text: lines(reason, cwd && `Directory: ${cwd}`, more && `Further permissions: ${JSON.stringify(more)}`),
    always: hasGrant ? (network ? `connections to ${network.host}` : 'this same command') : undefined,
  };
}

function askedOfEdit(changes: Change[], { reason, grantRoot }: z.infer<typeof editRequest>): Asked {
  const paths = changes.flatMap(({ path, kind }) => [path, kind.move_path ?? []].flat());
  const diffs = changes.map(({ path, kind, diff }) => fileDiff(path, hunksOf(kind.type, diff) ?? diff));
  const deletions = changes.filter(({ kind }) => kind.type === 'delete').map(({ path }) => `Deletes ${path}`);
  return {
    kind: 'permission',
    title: `edit: ${paths.join(', ') || reason}`,
    diff: lines(...diffs),
    text: lines(reason, ...deletions),
    always: grantRoot ? `edits under ${grantRoot}` : `edits to ${paths.length === 1 ? 'this file' : 'these files'}`,
  };
}

function readPermissions({ permissions, reason }: z.infer<typeof permissionsRequest>): Answerable {
  return {
    asked: {
      kind: 'permission',
      title: `permissions: ${reason || JSON.stringify(permissions)}`,
      text: JSON.stringify(permissions, (_key, value: unknown) => value ?? undefined, 2),
      always: 'these permissions',
    },
    result: ({ allow, always }) => ({ permissions: allow ? permissions : {}, scope: always ? 'session' : 'turn' }),
  };
}

/** Codex asks in this way about a call of an MCP tool, and passes on the forms of MCP servers. */
function readElicitation(request: z.infer<typeof elicitation>): Answerable | Dialog {
  const { serverName, message, title, url, _meta: approval } = request;
  if (!approval || url) {
    const detail = `${serverName}: ${message || title} ${url}`.trim();
    return { detail, pass: { action: 'decline' } };
  }
  return {
    asked: {
      kind: 'permission',
      title: message,
      text: approval.tool_params && JSON.stringify(approval.tool_params, null, 2),
      always: [approval.persist].flat().includes('session') ? 'every call of this tool' : undefined,
    },
    result: ({ allow, always }) =>
      allow
        ? { action: 'accept', content: {}, ...(always && { _meta: { persist: 'session' } }) }
        : { action: 'decline' },
  };
}

function readQuestions(given: z.infer<typeof question>[]): Answerable | Dialog {
  const title = given[0]?.question;
  // A secret must not pass through a command line.
  if (title === undefined || given.some(({ isSecret }) => isSecret))
    return { detail: lines(...given.map((each) => each.question)) ?? 'Codex asks a question.', pass: { answers: {} } };
  const questions = given.map(({ question: text, options, isOther }) => ({
    text,
    options,
    multiple: false,
    free: isOther || options.length === 0,
  }));
  return {
    asked: { kind: 'question', title, questions },
    result: ({ answers }) => ({
      answers: Object.fromEntries(answers ? given.map(({ id }, index) => [id, { answers: answers[index] }]) : []),
    }),
  };
}

function lines(...texts: (string | undefined)[]): string | undefined {
  return texts.filter(Boolean).join('\n') || undefined;
}
