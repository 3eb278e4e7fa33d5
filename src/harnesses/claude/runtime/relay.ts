// Loaded by the agent's MCP server. In bypass-permissions mode Claude takes mail without asking only from its children.
import { linePeer } from '../../../transport/rpc.js';
import { dial } from '../../../transport/sockets.js';
import { postToInbox, type InboxPost } from '../headed/inbox.js';

export async function relay(): Promise<void> {
  const host = await dial(process.env.NEXUS_CLAUDE_RELAY ?? '');
  if (!host) return;
  // The server ends with its stdin, whatever becomes of the host.
  host.unref();
  linePeer(host, host).handle('post', (post) =>
    postToInbox(post as InboxPost, process.env.CLAUDE_CODE_MESSAGING_TOKEN),
  );
}
