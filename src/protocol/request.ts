// What an agent asks of a person, and the person's answer.
import * as z from 'zod';

const question = z.object({
  text: z.string(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  /** Several options may be chosen. */
  multiple: z.boolean(),
  /** It also takes the person's own words. */
  free: z.boolean(),
});

/** A request as a harness makes it. Each field is there whenever the harness reveals it. */
export const asked = z.object({
  kind: z.enum(['permission', 'plan', 'question']),
  title: z.string(),
  /** The whole shell command. */
  command: z.string().optional(),
  /** The hunks of an edit, each file's under a line `--- PATH`. */
  diff: z.string().optional(),
  /** The text of a plan. For a permission, whatever else there is to judge it by, such as a tool's arguments. */
  text: z.string().optional(),
  /** One request may hold several, which are answered together. */
  questions: z.array(question).optional(),
  /** What `approve --always` would allow for the rest of this conversation. Absent if the harness has no such grant. */
  always: z.string().optional(),
  /** The harness offers no way to allow it just once. */
  notOnce: z.boolean().optional(),
  /** The reason for a denial goes to the model with it. Otherwise it follows as a message. */
  takesReason: z.boolean().optional(),
});

export const agentRequest = asked.extend({ id: z.string() });

export const answer = z.object({
  /** False also dismisses a question. */
  allow: z.boolean(),
  always: z.boolean().optional(),
  reason: z.string().optional(),
  /** For each question in turn: the labels of the chosen options, or else one text in the person's own words. */
  answers: z.array(z.array(z.string())).optional(),
});

/**
 * A person's reply to one question: an option's number or label, several of them, or their own words.
 * In one string, several are separated by commas.
 */
export const reply = z.union([z.string(), z.array(z.string()), z.object({ text: z.string() })]);

export type Reply = z.infer<typeof reply>;
export type Question = z.infer<typeof question>;
export type Asked = z.infer<typeof asked>;
export type AgentRequest = z.infer<typeof agentRequest>;
export type Answer = z.infer<typeof answer>;

/** What was settled. `reasonSentAs` is the message that carries a reason for which the harness has no place. */
export interface Answered {
  answered: Answer & { request: AgentRequest; reasonSentAs: string | null };
}
