//! The kinds of file that commands write.

pub use whole_file::OutputFile;

#[derive(Clone, Copy)]
pub enum Kind {
    Config,
    Junit,
    NabResults,
    Predictions,
    Report,
    Rows,
    Search,
    Tech,
    Waveform,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Config => "a config from htmgen",
            Kind::Junit => "a JUnit report from htmgen",
            Kind::Predictions => "a table of predictions from htmgen",
            Kind::Report => "a report from htmgen",
            Kind::NabResults => "a file of NAB results from htmgen",
            Kind::Rows => "a table from htmgen stream",
            Kind::Search => "a search from htmgen",
            Kind::Tech => "a tech file from htmgen",
            Kind::Waveform => "a waveform from htmgen",
        }
    }

    /// What such a file starts with, by which a later run knows it.
    fn mark(self) -> &'static str {
        match self {
            // Users edit configs, so a caller first checks that the old one is as it was written.
            Kind::Config => "{\n  \"family\": ",
            Kind::Junit => {
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"htmgen\""
            }
            Kind::Predictions => super::predictions::HEADER_START,
            Kind::Report => htm_report::MARK,
            Kind::NabResults => htm_eval::nab::RESULTS_HEADER,
            Kind::Rows => crate::commands::ROWS_MARK,
            Kind::Search => htm_eval::SEARCH_MARK,
            Kind::Tech => htm_budget::TECH_MARK,
            Kind::Waveform => "$comment Written by htmgen $end\n",
        }
    }
}

impl From<Kind> for whole_file::Kind {
    fn from(kind: Kind) -> Self {
        whole_file::Kind { name: kind.name(), mark: kind.mark() }
    }
}
