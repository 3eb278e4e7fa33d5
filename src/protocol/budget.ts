// Amounts of spend, as people write and read them.

/** Input and output tokens, and the cost that the harness has reported. */
export interface Spend {
  tokens: number;
  costUsd: number;
}

/** Whichever is reached first. With neither, there is no cap. */
export type Cap = Partial<Spend>;

/** One cap that an agent is under, and how much of it is used. */
export interface Budget {
  /** `agent` covers one agent and those it has launched, `task` all agents of a task, and `day` a project until midnight. */
  of: 'agent' | 'task' | 'day';
  /** The agent, the task or the project. Null for the agents that have no project. */
  name: string | null;
  cap: Cap;
  spent: Spend;
  reached: boolean;
}

export const BUDGET_FORMS =
  'tokens such as "500k" or "2M", a cost such as "5usd" or "$5", both as "2M, 5usd", or "none"';

const NUMBER = String.raw`(\d{1,3}(?:,\d{3})+|\d+(?:_\d+)*(?:\.\d+)?|\.\d+)`;
const TOKENS = new RegExp(`^${NUMBER} ?([kmb]?)( ?tokens?)?$`);
const COST = new RegExp(`^(?:(?:\\$|usd) ?${NUMBER}|${NUMBER} ?(?:\\$|usd|dollars?))$`);
const SCALES: Record<string, number> = { '': 1, k: 1e3, m: 1e6, b: 1e9 };

/** Undefined for anything but the BUDGET_FORMS. A bare fraction could mean dollars, so it is none of them. */
export function parseCap(written: string | number): Cap | undefined {
  const text = String(written).trim().replace(/\s+/g, ' ').toLowerCase();
  if (text === 'none') return {};
  const parts = text.split(/,\s+|,(?!\d{3}(?:\D|$))| or /).map((part) => parseAmount(part.trim()));
  const cap = Object.assign({}, ...parts) as Cap;
  return Object.keys(cap).length === parts.length ? cap : undefined;
}

function parseAmount(text: string): Cap | undefined {
  const valueOf = (digits = ''): number => Number(digits.replace(/[,_]/g, ''));
  const [, before, after] = COST.exec(text) ?? [];
  const costUsd = valueOf(before ?? after);
  if (costUsd > 0) return { costUsd };
  const [, digits, scale = ''] = TOKENS.exec(text) ?? [];
  const tokens = Math.round(valueOf(digits) * (SCALES[scale] ?? 1));
  return tokens > 0 && Number.isSafeInteger(tokens) && (scale || !digits?.includes('.')) ? { tokens } : undefined;
}

/** Such a cap holds nothing where the harness reports no cost. */
export function isOfCostAlone({ tokens, costUsd }: Cap): boolean {
  return tokens === undefined && costUsd !== undefined;
}

export function reaches(spent: Spend, { tokens = Infinity, costUsd = Infinity }: Cap): boolean {
  // A sum of many small costs may fall a hair short.
  return spent.tokens >= tokens || spent.costUsd + 1e-9 >= costUsd;
}
