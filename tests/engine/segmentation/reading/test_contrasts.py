import pytest

from labelpond.segmentation.reading.contrasts import Acquisition, classify

ASIDE = "set aside"
# Siemens, GE and Philips in turn, and then names that hospitals give.
PROTOCOLS = {
    "flair": """
        t2_tirm_tra_dark-fluid; t2_spc_da-fl_sag_p2_iso; t2_tse_dark-fluid_tra; t2_flair_sag_p2_1mm
        t2_blade_tra_dark-fl; t2_space_dark-fluid_sag_p2; t2_tirm_cor; TIRM tra
        Ax T2 FLAIR; Sag CUBE FLAIR; AX FLAIR PROPELLER; Ax T2Flair; Ax FLAIR +C; Sag 3D FLAIR FS
        3D_Brain_VIEW_FLAIR_SHC; T2W_FLAIR; FLAIR_longTR; eFLAIR; WIP FLAIR SENSE
        AX_FLAIR_POST; AXFLAIR; Axial T2-FLAIR; FLAIR fat suppressed""",
    "t2": """
        t2_tse_tra; t2_tse_tra_512_p2; t2_spc_sag_p2_iso; t2_blade_tra; pd+t2_tse_tra; T2w_SPC1
        Ax T2 FSE; Ax T2 PROPELLER; AX T2 FRFSE; Sag CUBE T2; Ax T2 +C; AX PD/T2
        T2W_TSE; eT2W_TSE; T2W_TSE SENSE; T2W_MVXD; 3D_Brain_VIEW_T2; sT2W/TSE
        AXT2; T2 posterior fossa; Axial PD-T2 TSE; T2WI""",
    "t1": """
        t1_mprage_sag_p2_iso; t1_mpr_ns_sag; t1_se_tra; t1_fl2d_tra; t1_tirm_tra_dark-fluid
        MPRAGE; MP-RAGE GRAPPA2; t1_vibe_fs_tra_nativ; t1_mp2rage_sag_UNI_Images; T1w_MPR1
        Ax T1 FLAIR; Sag T1 FLAIR; Ax FSPGR BRAVO; Sag IR-SPGR; 3D SPGR; Ax T1 SE; AX T1 PRE
        sT1W_3D_TFE; T1W_SE; T1_TFE1.0_Iso; T1W_FFE; T1W_IR_TSE; 3DT1
        T1 posterior fossa; T1 post-op; AX T1 PRE GAD; T1 pre-contrast; T1 w/o contrast
        t1 ohne KM; T1 no gad; T1 PREGAD; SAG T1 C-SPINE; T1 precontrast; T1 non-contrast""",
    "t1ce": """
        t1_mprage_sag_KM; t1_se_tra_post; t1_mpr_tra_gd; t1_fl2d_tra_+C; t1_space_fs_CE
        Ax T1 +C; AxT1+C; +C Ax T1 FLAIR; Ax T1 FS C+; Ax FSPGR BRAVO + C; C+ 3D SPGR
        sT1W_3D_TFE GADO; T1W_SE Gd; T1W_3D_TFE_C; T1wCE; T1c; T1GD
        T1 AX POST; AX T1 POST GAD; T1 postcontrast; AXT1POST; T1 fat suppressed post
        T1 with contrast; T1 pre-op +C; T1 post perf; MPRAGE Dotarem""",
    ASIDE: """
        t2_swi_tra_p2; t2_fl2d_tra_hemo; ep2d_diff_3scan_trace_ADC; AAHead_Scout; localizer
        pd_tse_tra; t2_ci3d_tra; t1_vibe_tra_SUB; t1_mp2rage_INV2; Pha_Images; TOF_3D_multi-slab
        Ax T2* GRE; Ax T2 GRE; 3D Ax SWAN; Ax DWI; 3-Plane Loc; ASSET calibration; Ax T2 MPGR
        Ax T2 Star; Ax PD FSE; AX FIESTA; 3D ASL; Cor STIR; Sag CUBE DIR
        T2W_FFE; SWIp; dADC; SURVEY; SmartSurvey; PDW_TSE; DTI_32; VENBOLD; T2 map; T1 map
        T1 post subtraction; T1 +C MIP; T2* perfusion; T1 DCE""",
    "scan": "Routine; patient1; visit2; set1; T10; brain",
}


def verdict(scan, *names):
    found = classify(scan, *names)
    return ASIDE if found.unusable else found.role


@pytest.mark.parametrize("expected", PROTOCOLS)
def test_vendors_protocol_names_in_headers_and_in_file_names(expected):
    names = [name.strip() for name in PROTOCOLS[expected].strip().replace("\n", ";").split(";")]
    found = {name: verdict(Acquisition(name)) for name in names}
    found |= {name: verdict(Acquisition(), [name]) for name in (n.replace(" ", "_") for n in names)}
    assert {name: role for name, role in found.items() if role != expected} == {}


@pytest.mark.parametrize(
    ("name", "echo", "repetition", "inversion", "sequence", "expected"),
    [
        ("Ax FLAIR", 24, 2000, 860, "SE IR", "t1"),
        ("t2_spc_sag", 394, 5000, 1800, "SE IR", "flair"),
        ("t2_tirm_tra", 50, 4000, 180, "SE IR", ASIDE),
        ("T2W_SPAIR", 90, 4000, 110, "SE", "t2"),
        ("FLAIR", 125, 11000, 0, "", "flair"),
        ("FLAIR", 100, 3000, 0, "SE", "t2"),
        ("", 125, 11000, 0, "IR", "flair"),
        ("", 100, 5000, 0, "SE", "t2"),
        ("AX PD T2", 15, 3000, 0, "SE", ASIDE),
        ("T2", 12, 550, 0, "SE", "t1"),
        ("MPRAGE", 3, 2300, 0, "", "t1"),
        ("", 3, 2300, 900, "GR IR", "t1"),
        ("Ax T2", 20, 640, 0, "GR", ASIDE),
        ("Ax T2", 90, 6000, 0, "EP SE", ASIDE),
        ("ciss", 2.5, 5.5, 0, "GR", ASIDE),
    ],
)
def test_values_come_before_words(name, echo, repetition, inversion, sequence, expected):
    scan = Acquisition(name, echo, repetition, inversion, frozenset(sequence.split()))
    assert verdict(scan) == expected


def test_image_types_and_agents():
    assert verdict(Acquisition("T1W_3D_TFE", image_type=frozenset({"PHASE MAP", "P"}))) == ASIDE
    assert verdict(Acquisition("T1 fat suppressed", has_agent=True)) == "t1ce"
    assert verdict(Acquisition("T2", has_agent=True)) == "t2"


def test_a_folder_comes_last_unless_it_is_named_by_a_contrast_alone():
    t1_flair = Acquisition("Ax T1 FLAIR")
    assert verdict(t1_flair, ["4-Ax T2 FLAIR"]) == "t1"
    assert verdict(t1_flair, ["post"]) == "t1"
    assert verdict(Acquisition("Routine"), ["4-Ax T2 FLAIR"]) == "flair"
    chosen = classify(t1_flair, chosen="flair")
    assert chosen.role == "flair"
    assert "seems to be T1" in chosen.notes[0]
