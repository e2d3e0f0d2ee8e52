"""Who may use each route. A new route must be added here, or `test_access` fails."""

from functools import cache

from django.urls import URLResolver, get_resolver

from labelpond_web.projects.models import Role

PUBLIC, ACCOUNT, ADMINISTRATOR = "public", "any account", "administrator"

# "name" is a GET; other methods come before the name.
ALLOWED = {
    PUBLIC: "health, login, POST login, setup, join, reset-password, sso-start, sso-finish",
    ACCOUNT: """
        account, POST account,
        home, POST logout, new-project, POST new-project, change-password, tokens, POST tokens,
        POST revoke-token, inbox, status, api:openapi-json, api:openapi-view, api:api-root,
        api:list_projects, POST api:add_project, api:list_presets, api:list_your_reviews
    """,
    ADMINISTRATOR: "accounts",
    Role.VIEWER: """
        project, members, activity, export-activity, job-progress, await-job,
        dataset, browse, concepts, versions, import-report, photo, thumbnail, insights,
        metadata-fields, map-points, accuracy-by-group,
        export, export-file, api:export_dataset, api:list_versions, api:list_concepts,
        api:list_photos, api:list_changes, change-set, explore-photo, own-vectors,
        run, reproduce-run, concept, tagged-photo, tuning, suspects, tagging-model, tagging-file,
        try-photo, POST try-photo, run-masks, segmentation-model, run-report,
        contact-sheet, run-measurements, case-picture, teach,
        mask-labels, case-result, case-mask, view-case, reference-mask, layer, download-edit,
        compare, comparison-report, disagreements, sweeps, sweep,
        comment, comments, run-reviews, reviews, review,
        api:list_datasets, api:get_dataset, api:list_problems, api:list_runs, api:get_run,
        api:get_job, api:concept_metrics, api:list_tagged_photos, api:list_cases,
        api:download_mask, api:compare_runs, api:get_findings, api:list_your_verdicts,
        api:list_sign_offs, api:list_comments
    """,
    Role.REVIEWER: """
        POST save-edit, POST tool, POST ready-tools,
        POST comments, POST sign-off, verdict, POST verdict,
        bulk-review, POST bulk-review,
        PUT api:give_verdict, POST api:sign_off, POST api:add_comment, POST api:add_reply
    """,
    Role.EDITOR: """
        bin, POST restore-from-bin, empty-bin, POST empty-bin, api:list_bin,
        POST api:restore_from_bin, DELETE api:empty_bin,
        delete-dataset, delete-patient, delete-visit, delete-run, delete-sweep,
        POST cancel-job, POST retry-job, POST load-demo,
        upload, POST upload, POST begin-upload, upload-chunk, PUT upload-chunk, POST discard-upload,
        import, POST import, POST discard-import, import-picture, import-case-preview, import-case,
        import-key,
        POST import-case, POST change-concepts, dataset-settings, POST dataset-settings,
        POST delete-visit,
        POST delete-dataset, POST delete-patient, POST restore-version, POST make-index,
        POST selection, POST tag-photo,
        POST own-vectors, undo-change, POST undo-change, POST remove-photos, review-item,
        POST review-item, apply-corrections, POST mask-labels,
        upload-network, POST upload-network, watch-folder, POST watch-folder,
        POST teach, teaching-examples, POST change-descriptors, POST tag-collection, teach-concept,
        teaching-screen, POST teaching-screen,
        launch, POST launch, POST paper-runs, apply-model, POST apply-model, edit-run,
        POST edit-run, POST star-run, POST delete-run, POST adopt-edit, POST refit,
        new-sweep, POST new-sweep, POST cancel-sweep, POST resume-sweep,
        POST delete-sweep, import-run,
        POST import-run, mask-import, POST mask-import, POST discard-masks, POST rescore,
        POST rescore-together, new-review, POST new-review, POST reassign, POST apply-corrections,
        POST api:add_concept, POST api:change_concepts, POST api:give_answers,
        POST api:remove_photos, POST api:undo_change,
        POST api:begin_upload, PUT api:send_chunk, POST api:import_folder, api:get_import,
        POST api:correct_import, POST api:confirm_import, DELETE api:discard_import,
        DELETE api:delete_dataset, POST api:launch_run, DELETE api:delete_run,
        POST api:apply_model, POST api:cancel_job, POST api:retry_job,
        POST api:rescore_on_common_part, POST api:start_review, POST api:apply_corrections
    """,
    Role.OWNER: """
        delete-project,
        project-settings, POST project-settings, POST delete-project, POST members,
        POST change-member, POST revoke-invitation, DELETE api:delete_project
    """,
}


def rules():
    """Each as (method, route name, who may)."""
    for who, listed in ALLOWED.items():
        for entry in listed.split(","):
            *method, name = entry.split()
            yield (method[0] if method else "GET"), name, who


@cache
def routes(resolver=None, namespace="", parameters=()):
    """Every route's name, with the names of its parameters."""
    found = {}
    for entry in (resolver or get_resolver()).url_patterns:
        own = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            found |= routes(entry, f"{entry.namespace}:" if entry.namespace else namespace, own)
        else:
            found[f"{namespace}{entry.name}"] = own
    return found
