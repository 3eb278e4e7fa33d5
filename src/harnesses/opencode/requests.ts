import type { Asked } from '../../protocol/request.js';
import type { BridgeEvent } from '../bridge.js';
import type { VendorEvent } from './events.js';
import { OpenRequests } from './open-requests.js';
import { askedPermission } from './permission.js';
import { askedQuestions } from './questions.js';

/** OpenCode 1's permissions, questions and plans. */
export class Requests extends OpenRequests<{ session: string; asked: Asked }> {
  #worktree?: string;

  constructor(private readonly offersGrants: boolean) {
    super();
  }

  follow({ type, properties }: VendorEvent): BridgeEvent[] {
    const session = properties.sessionID;
    switch (type) {
      case 'message.updated':
        if (properties.info.role === 'assistant') this.#worktree = properties.info.path?.root;
        return [];
      case 'message.part.updated': {
        const { part } = properties;
        if (part.type === 'tool')
          this.noteCall(session, part.callID, part.state.status === 'running' ? part.state.input : undefined);
        return [];
      }
      case 'permission.asked': {
        const { id, permission: name, patterns, metadata, always, tool } = properties;
        const asked = askedPermission({ name, patterns, metadata, input: this.inputOf(session, tool?.callID) });
        const grant = this.offersGrants ? grantOf(name, always) : undefined;
        return this.add(id, { session, asked: { ...asked, always: grant } });
      }
      case 'question.asked':
        return this.add(properties.id, { session, asked: askedQuestions(properties.questions, this.#worktree) });
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        return this.remove(properties.requestID);
      // An abort raises no event for what was asked.
      case 'session.status':
        return properties.status.type === 'idle' ? this.close(session) : [];
      case 'session.deleted':
        return this.close(session);
      default:
        return [];
    }
  }
}

/** OpenCode 1 keeps these patterns in memory only, and puts them before every rule of the settings. */
function grantOf(permission: string, patterns: string[]): string | undefined {
  if (patterns.length === 0) return undefined;
  const uses = patterns.includes('*') ? `every use of ${permission}` : `${permission}: ${patterns.join(', ')}`;
  return `${uses}, even where a rule denies it`;
}
