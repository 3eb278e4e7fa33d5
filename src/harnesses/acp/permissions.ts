// `session/request_permission`, as a person sees and answers it.
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { NexusError } from '../../protocol/errors.js';
import type { Asked } from '../../protocol/request.js';
import type { ToolCall } from '../../protocol/row.js';
import { listOf } from '../shared/lenient.js';
import { permissionFor, PLAN_TITLE } from '../shared/requests.js';
import type { AcpProfile, Grant, OpenRequest, PermissionOption } from './profile.js';
import { contentOf, diffsOf } from './tool-content.js';

export const PERMISSION_CANCELLED = { outcome: { outcome: 'cancelled' } };
const FOR_THE_SESSION = /\b(for|this|the) (session|conversation)\b/i;
const EXIT_PLAN_MODE = /^exit_?plan_?mode$/i;
const NOT_ONCE = 'The agent offers no way to allow this just once. Deny it, or use --always where that is offered.';

export const permissionRequest = z.object({
  toolCall: jsonObject.catch({}),
  options: listOf(z.object({ optionId: z.string(), kind: z.string(), name: z.string().catch('') })),
});

/** `toolCall` is the agent's own account of `call`, with what its updates have said merged in. */
export function readPermission(
  { toolCall, options }: z.infer<typeof permissionRequest>,
  call: ToolCall,
  findGrant: AcpProfile['grant'] = sessionGrant,
): OpenRequest {
  const asked = askedOf(call, toolCall);
  // For a plan, "always" is a wider mode.
  const grant = asked.kind === 'plan' ? undefined : findGrant(options, call);
  const once = options.some(({ kind }) => kind === 'allow_once');
  return {
    asked: { ...asked, ...(grant && { always: grant.covers }), ...(!once && { notOnce: true }) },
    reply({ allow, always }) {
      // Option ids and their order differ between agents.
      const option = always
        ? grant?.option
        : options.find(({ kind }) => kind === (allow ? 'allow_once' : 'reject_once'));
      if (allow && !option) throw new NexusError('not_possible', NOT_ONCE);
      return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : PERMISSION_CANCELLED;
    },
  };
}

/** ACP does not say how long `allow_always` lasts, so the option's name has to. Agents list the widest first. */
function sessionGrant(options: PermissionOption[], { title }: ToolCall): Grant | undefined {
  // A name may quote the call, which the model wrote.
  if (FOR_THE_SESSION.test(title)) return undefined;
  const option = options.findLast(({ kind, name }) => kind === 'allow_always' && FOR_THE_SESSION.test(name));
  return option && { option, covers: `what the agent calls "${option.name}"` };
}

function askedOf(call: ToolCall, raw: JsonObject): Asked {
  const { texts, edits } = contentOf(raw);
  const said = texts.join('\n');
  const plan = leavesPlanning(call, raw) && z.string().catch(said).parse(call.input.plan);
  if (plan) return { kind: 'plan', title: PLAN_TITLE, text: plan };

  const plain = permissionFor(call);
  if (edits.length > 0) return { ...plain, diff: diffsOf(edits), text: said || undefined };
  const text = [...texts.filter((each) => each !== plain.command), plain.text].filter(Boolean).join('\n\n');
  return { ...plain, text: text || undefined };
}

/** Some agents give it no kind of its own, and only the name that the tool has everywhere. */
function leavesPlanning({ tool, title }: ToolCall, { kind }: JsonObject): boolean {
  return kind === 'switch_mode' || (tool === 'other' && EXIT_PLAN_MODE.test(title));
}
