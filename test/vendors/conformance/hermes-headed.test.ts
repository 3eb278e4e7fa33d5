import { hermesRig } from '../rigs/hermes.js';
import { conformance } from './suite.js';

conformance(hermesRig, 'headed');
