// What an engine process runs.
import { loadBundle } from "../bundle.js";

loadBundle().answerErrands();
