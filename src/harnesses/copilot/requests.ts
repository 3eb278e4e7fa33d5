// What Copilot asks of a person. Its own dialog stays open too, and the first answer wins.
import type { Answer, Asked } from '../../protocol/request.js';
import { formRequest, readForm } from '../acp/forms.js';
import { fileDiff, PLAN_TITLE } from '../shared/requests.js';
import type { PermissionPrompt, Session, SessionEvent } from './sdk.js';

export interface Request {
  asked: Asked;
  settle(answer: Answer): Promise<unknown>;
}

export function requestOf({ type, data }: SessionEvent, { ui, permissions }: Session['rpc']): Request | undefined {
  if (!('requestId' in data)) return;
  const { requestId } = data;
  if (type === 'permission.requested' && !data.resolvedByHook) {
    const prompt = data.promptRequest ?? data.permissionRequest;
    const settle = ({ allow, always, reason: feedback }: Answer): Promise<unknown> => {
      const yes = always
        ? { kind: 'approve-for-session', approval: grantOf(prompt)?.approval }
        : { kind: 'approve-once' };
      return permissions.handlePendingPermissionRequest({
        requestId,
        result: allow ? yes : { kind: 'reject', feedback },
      });
    };
    return {
      asked: { ...describe(prompt), kind: 'permission', always: grantOf(prompt)?.name, takesReason: true },
      settle,
    };
  }
  if (type === 'exit_plan_mode.requested')
    return {
      asked: { kind: 'plan', title: PLAN_TITLE, text: data.planContent || data.summary, takesReason: true },
      // It recommends autopilot, which would allow more than the plan.
      settle: ({ allow: approved, reason: feedback }) =>
        ui.handlePendingExitPlanMode({
          requestId,
          response: { approved, feedback, ...(approved && { selectedAction: 'interactive' }) },
        }),
    };
  const form = type === 'elicitation.requested' && formRequest.safeParse(data).data;
  if (!form) return;
  // Its own questions name no field as required, and always take other words. Those of an MCP server do not.
  if (!data.elicitationSource) form.requestedSchema.required = Object.keys(form.requestedSchema.properties);
  const open = readForm(form);
  if (!data.elicitationSource) for (const question of open.asked.questions ?? []) question.free = true;
  return {
    asked: open.asked,
    settle: (answer) => ui.handlePendingElicitation({ requestId, result: open.reply(answer) }),
  };
}

function describe(prompt: PermissionPrompt): Omit<Asked, 'kind'> {
  const { kind, fullCommandText: command, fileName, diff = '', intention, paths, toolName, operation } = prompt;
  if (command) return { title: `shell: ${command}`, command };
  if (fileName)
    return { title: `edit: ${fileName}`, diff: fileDiff(fileName, diff.slice(diff.search(/^@@|$(?!\n)/m))) };
  return {
    title: `${kind}: ${paths?.join(', ') ?? toolName ?? intention ?? operation ?? 'see its text'}`,
    text: JSON.stringify(prompt, null, 2),
  };
}

function grantOf(prompt: PermissionPrompt): { name: string; approval: object } | undefined {
  const { kind, commandIdentifiers, serverName, toolName } = prompt;
  if (kind === 'mcp') return { name: `${toolName} of ${serverName}`, approval: { kind, serverName, toolName } };
  if (!prompt.canOfferSessionApproval) return;
  return { name: commandIdentifiers?.join(', ') ?? 'all edits', approval: { kind, commandIdentifiers } };
}
