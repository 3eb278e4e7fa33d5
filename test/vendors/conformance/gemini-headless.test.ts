import { geminiRig } from '../rigs/gemini.js';
import { manifestConformance } from './suite.js';

manifestConformance(geminiRig, 'headless');
