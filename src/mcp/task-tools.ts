import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod';
import type { Nexus } from '../client/nexus.js';
import type { Task } from '../protocol/task.js';
import { afterReport } from '../text/tasks.js';
import { said } from './tools.js';

const MOST_LISTED = 200;

/** The daemon checks each call too, so these only spare other agents' models the reading. */
export function registerTaskTools(server: McpServer, nexus: Nexus, duties: string[]): void {
  if (duties.includes('author')) {
    server.registerTool(
      'task_submit',
      {
        description: 'Hand in your task. Nexus commits your files and checks them. If they come back, that is by mail.',
        inputSchema: { summary: z.string().describe('What you did or found, in a few sentences.') },
      },
      async ({ summary }) => said(afterReport(await nexus.submitTask(summary))),
    );
    server.registerTool(
      'task_blocked',
      {
        description: 'Tell your user that you cannot finish your task.',
        inputSchema: { reason: z.string().describe('What is in the way, and what would remove it.') },
      },
      async ({ reason }) => said(afterReport(await nexus.blockTask(reason))),
    );
  }
  if (duties.includes('reviewer')) {
    server.registerTool(
      'task_verdict',
      {
        description: 'Give your verdict on the work that you were asked to review.',
        inputSchema: {
          approve: z.boolean().describe('False sends it back to its author.'),
          comments: z.string().describe('What has to change, or what your user should know.'),
        },
      },
      async ({ approve, comments }) =>
        said(afterReport(await nexus.calls.call('reportTask', { ok: approve, text: comments }))),
    );
  }
  if (duties.includes('hirer')) registerHiring(server, nexus);
}

function registerHiring(server: McpServer, nexus: Nexus): void {
  server.registerTool(
    'task_add',
    {
      description: 'Add a task for a fresh agent, in a worktree of its own. You hear of its end by mail.',
      inputSchema: {
        text: z.string().describe('All that its agent will know. The first line is its title.'),
        after: z.array(z.string()).optional().describe('The ids of tasks that have to land first.'),
        no_code: z.boolean().optional().describe('Its result is an answer, not a commit.'),
        key: z.string().optional().describe('Adds only once for the same key.'),
      },
    },
    async ({ text, no_code: noCode, ...options }) =>
      said(JSON.stringify(brief(await nexus.addTask(text, { ...options, noCode })))),
  );
  server.registerTool(
    'tasks',
    {
      description: 'List the open tasks.',
      inputSchema: { all: z.boolean().optional().describe('Those that have ended too.') },
      annotations: { readOnlyHint: true },
    },
    async ({ all }) => said(JSON.stringify((await nexus.tasks({ all })).slice(-MOST_LISTED).map(brief))),
  );
}

function brief({
  id,
  title,
  state,
  heldBecause,
  agent,
  machine,
  after,
  summary,
  landedAs,
  error,
}: Task): Partial<Task> {
  return { id, title, state, heldBecause, agent, machine, after, summary, landedAs, error };
}
