// A PermissionRequest hook as a person sees it, and their answer as the hook's decision.
import * as z from 'zod';
import type { JsonObject } from '../../../protocol/agent.js';
import type { Answer, Asked } from '../../../protocol/request.js';
import { text } from '../../shared/lenient.js';
import type { HookOf } from '../payloads.js';
import { askedFor } from '../requests.js';
import { describeTool } from '../tools.js';
import { grantOf } from './grants.js';

export type Decision =
  | { behavior: 'allow'; updatedInput?: JsonObject; updatedPermissions?: JsonObject[] }
  | { behavior: 'deny'; message: string };

export interface HookRequest {
  asked: Asked;
  decide(answer: Answer): Decision;
}

const DENIALS: Record<Asked['kind'], string> = {
  permission: 'The user denied this in Nexus.',
  plan: 'The user did not approve this plan. Stay in plan mode.',
  question: 'The user chose not to answer.',
};
/** Of the TUI's ways to approve a plan, the one that widens nothing. */
const ASK_BEFORE_EDITS = { type: 'setMode', mode: 'default', destination: 'session' };

const question = z.object({
  question: z.string(),
  options: z.array(z.object({ label: z.string(), description: text })),
  multiSelect: z.boolean().catch(false),
});
const questionnaire = z.object({ questions: z.tuple([question], question) });

type Hook = HookOf<'PermissionRequest'>;

/** Undefined for questions in a shape that only the TUI can show. */
export function readRequest(hook: Hook): HookRequest | undefined {
  const request = hook.tool_name === 'AskUserQuestion' ? readQuestions(hook.tool_input) : readCall(hook);
  if (!request) return undefined;
  const denial = DENIALS[request.asked.kind];
  return {
    asked: { ...request.asked, takesReason: true },
    decide(answer) {
      if (answer.allow) return request.decide(answer);
      return { behavior: 'deny', message: answer.reason ? `${denial} They said: ${answer.reason}` : denial };
    },
  };
}

function readCall(hook: Hook): HookRequest {
  const call = describeTool('', hook.tool_name, hook.tool_input);
  const asked = askedFor(call);
  if (asked.kind === 'plan') {
    // A plan's dialog stays up unless the decision has the input.
    const updatedInput = hook.tool_input;
    return { asked, decide: () => ({ behavior: 'allow', updatedInput, updatedPermissions: [ASK_BEFORE_EDITS] }) };
  }
  const grant = grantOf(hook);
  const title = call.title === call.name ? call.name : `${call.name}: ${call.title}`;
  return {
    asked: { ...asked, title, always: grant?.covers },
    decide: ({ always }) => ({ behavior: 'allow', updatedPermissions: always ? grant?.updates : undefined }),
  };
}

function readQuestions(input: JsonObject): HookRequest | undefined {
  const questions = questionnaire.safeParse(input).data?.questions;
  if (!questions) return undefined;
  return {
    asked: {
      kind: 'question',
      title: questions[0].question,
      questions: questions.map(({ question, options, multiSelect }) => ({
        text: question,
        options,
        multiple: multiSelect,
        free: true,
      })),
    },
    decide({ answers = [] }) {
      const entries = questions.map(({ question, multiSelect }, index): [string, string] => {
        const chosen = answers[index] ?? [];
        return [question, (multiSelect ? chosen.map(asListItem) : chosen).join(', ')];
      });
      return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(entries) } };
    },
  };
}

/** Claude splits several choices at their commas, except within quotes. */
function asListItem(label: string): string {
  return /, |"/.test(label) ? JSON.stringify(label) : label;
}
