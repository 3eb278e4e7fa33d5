import * as z from 'zod';
import type { Nexus } from '../client/nexus.js';
import type { Task } from '../protocol/task.js';
import { afterReport } from '../text/tasks.js';
import { said, tool, type Tool } from './tool.js';

const MOST_LISTED = 200;

/** The daemon checks each call too, so these only spare other agents' models the reading. */
export function taskTools(nexus: Nexus, duties: string[]): Tool[] {
  const byDuty = { author: authorTools, reviewer: reviewerTools, hirer: hirerTools };
  return Object.entries(byDuty).flatMap(([duty, tools]) => (duties.includes(duty) ? tools(nexus) : []));
}

function authorTools(nexus: Nexus): Tool[] {
  return [
    tool({
      name: 'task_submit',
      title: 'Hand in your task',
      effect: 'adds',
      description: 'Hand in your task. Nexus commits your files and checks them. If they come back, that is by mail.',
      input: { summary: z.string().describe('What you did or found, in a few sentences.') },
      run: async ({ summary }) => said(afterReport(await nexus.submitTask(summary))),
    }),
    tool({
      name: 'task_blocked',
      title: 'Report your task as blocked',
      effect: 'adds',
      description: 'Tell your user that you cannot finish your task.',
      input: { reason: z.string().describe('What is in the way, and what would remove it.') },
      run: async ({ reason }) => said(afterReport(await nexus.blockTask(reason))),
    }),
  ];
}

function reviewerTools(nexus: Nexus): Tool[] {
  return [
    tool({
      name: 'task_verdict',
      title: 'Give your verdict',
      effect: 'adds',
      description: 'Give your verdict on the work that you were asked to review.',
      input: {
        approve: z.boolean().describe('False sends it back to its author.'),
        comments: z.string().describe('What has to change, or what your user should know.'),
      },
      run: async ({ approve, comments }) =>
        said(afterReport(await nexus.calls.call('reportTask', { ok: approve, text: comments }))),
    }),
  ];
}

function hirerTools(nexus: Nexus): Tool[] {
  return [
    tool({
      name: 'task_add',
      title: 'Add a task',
      effect: 'adds',
      description: 'Add a task for a fresh agent, in a worktree of its own. You hear of its end by mail.',
      input: {
        text: z.string().describe('All that its agent will know. The first line is its title.'),
        after: z.array(z.string()).optional().describe('The ids of tasks that have to land first.'),
        no_code: z.boolean().optional().describe('Its result is an answer, not a commit.'),
        key: z.string().optional().describe('Adds only once for the same key.'),
      },
      run: async ({ text, no_code: noCode, ...options }) =>
        said(JSON.stringify(brief(await nexus.addTask(text, { ...options, noCode })))),
    }),
    tool({
      name: 'tasks',
      title: 'List the tasks',
      effect: 'reads',
      description: 'List the open tasks.',
      input: { all: z.boolean().optional().describe('Those that have ended too.') },
      run: async ({ all }) => said(JSON.stringify((await nexus.tasks({ all })).slice(-MOST_LISTED).map(brief))),
    }),
  ];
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
