// Where the approvals of `hermes acp` depart from plain ACP.
import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import type { Asked } from '../../protocol/request.js';
import type { ToolCall } from '../../protocol/row.js';
import type { AcpSession, Grant, OpenRequest, PermissionOption } from '../acp/profile.js';
import { text } from '../shared/lenient.js';
import { grantFor, steerFor } from './requests.js';

const multiFilePatch = z.object({ arguments: z.object({ mode: z.literal('patch'), patch: z.string() }) });
const receipt = z.object({ content: z.object({ text: z.string().includes('Steer queued') }) });

/** Two options have the kind `allow_always`. Hermes writes the other one to config.yaml. */
export function sessionGrant(options: PermissionOption[], { input }: ToolCall): Grant | undefined {
  const option = options.find(({ optionId }) => optionId === 'allow_session');
  return option && { option, covers: grantFor(text.parse(input.description)) };
}

export class AcpApprovals {
  session?: Pick<AcpSession, 'request'>;
  #steers = 0;

  review(plain: OpenRequest, call: ToolCall | undefined): OpenRequest {
    return {
      asked: { ...plain.asked, ...(call && corrections(call)), takesReason: true },
      reply: (answer) => {
        const response = plain.reply(answer);
        return answer.reason ? this.#steer(answer.reason).then(() => response) : response;
      },
    };
  }

  /** Hermes acknowledges a steer in what looks like the model's own text. */
  isReceipt(update: JsonObject): boolean {
    return this.#steers > 0 && receipt.safeParse(update).success;
  }

  async #steer(reason: string): Promise<void> {
    this.#steers++;
    try {
      await this.session?.request('session/prompt', { prompt: [{ type: 'text', text: `/steer ${steerFor(reason)}` }] });
    } finally {
      this.#steers--;
    }
  }
}

function corrections({ tool, input }: ToolCall): Partial<Asked> {
  if (tool === 'shell') return { text: text.parse(input.description) };
  // Hermes gives such a patch as the file's new content, so its diff would show the whole file replaced.
  const patch = multiFilePatch.safeParse(input).data?.arguments.patch;
  return patch === undefined ? {} : { diff: undefined, text: patch };
}
