// Stands in for `codex app-server` under the ACP adapter: it joins the adapter to the agent's own server.
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { WebSocket } from 'ws';
import { parseJson } from '../../../system/json.js';

/** The bridge answers these. The adapter would end the turn at a denial, and cancels what comes between its prompts. */
const QUESTION = /\/(requestApproval|requestUserInput|elicitation\/request)$/;

/** The bridge also puts a plan up for review. The adapter would keep its prompt open to do so. */
const PLAN = 'plan';

interface Frame {
  method?: string;
  params?: { item?: { type?: string } } | null;
}

const link = new WebSocket('ws://localhost/', {
  createConnection: () => connect(process.argv[2] ?? ''),
  perMessageDeflate: false,
});
link.on('open', () => {
  createInterface({ input: process.stdin })
    .on('line', (line) => link.send(line))
    .on('close', () => process.exit(0));
});
link.on('message', (data: Buffer) => {
  const frame = data.toString();
  const { method = '', params } = (parseJson(frame) ?? {}) as Frame;
  if (!QUESTION.test(method) && params?.item?.type !== PLAN) process.stdout.write(`${frame}\n`);
});
link.on('close', () => process.exit(1));
