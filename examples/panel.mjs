// Asks three agents one question, and hands their answers to a fourth.
// Usage: node panel.mjs <harness> <question>
import { Nexus } from 'nexus-orchestrator';

const [harness = 'claude', question = 'What is the riskiest part of this codebase?'] = process.argv.slice(2);
const nexus = new Nexus();

/**
 * Launches a headless agent for one question, and removes it afterwards.
 * @param {string} name
 * @param {string} text
 */
async function consult(name, text) {
  await nexus.launch({ harness, name, project: 'panel', permissions: 'deny' });
  try {
    const { state, answer, error } = await nexus.ask(name, text, { timeoutMs: 10 * 60_000 });
    if (state !== 'done') throw new Error(`${name} did not answer: ${error?.message ?? state}`);
    return `${name}: ${answer}`;
  } finally {
    await nexus.remove(name);
  }
}

const opinions = await Promise.allSettled(['first', 'second', 'third'].map((name) => consult(name, question)));
const answers = opinions.map((opinion) => {
  if (opinion.status === 'rejected') throw opinion.reason;
  return opinion.value;
});
console.log(await consult('chair', [`Weigh these answers to "${question}" and give one.`, ...answers].join('\n\n')));
